description: A two-arm trial with Weibull times
origin: printed
parameters: {gamma: 1.5, effect: -0.5}
treatment: {probability: 0.5}
survival:  # the cumulative hazard is 0.1 t^gamma in the control arm
  law: weibull
  shape: gamma
  log_hazard_ratio: log(0.1) + effect * treated
horizon: 5
