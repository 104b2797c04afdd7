description: Cox survival, Cox censoring
origin: assumed
assumptions: The supplement does not give the paper's four scenarios, so these are stand-ins.
covariates:
  x1..x30: {distribution: uniform}
treatment: {probability: 0.5}
survival:
  law: weibull
  shape: 2
  log_hazard_ratio: 0.6*x1 - 0.8*x2 + (0.6 - 0.4*x1 - 0.2*x2 - 0.4*x3) * a
censoring:
  law: weibull
  shape: 2
  log_hazard_ratio: 0.5*x1 + 0.5*x2 - 0.4*x3 + (0.2 - 0.6*x1 + 0.4*x3) * a
horizon: 1.5
bases:
  survival: [x1..x3, a, a * x1..x3]
  censoring: [x1..x3, a, a * x1, a * x3]
