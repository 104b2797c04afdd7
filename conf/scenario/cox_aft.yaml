description: Cox survival, log-normal censoring
origin: assumed
assumptions: The supplement does not give the paper's four scenarios, so these are stand-ins.
covariates:
  x1..x30: {distribution: uniform}
treatment: {probability: 0.5}
survival:
  law: weibull
  shape: 2
  log_hazard_ratio: -1.5*x1 + 0.5*x2 + (1 - 0.7*x1 - 1.2*x2) * a
censoring:
  law: lognormal
  mu: -0.5 + 0.7*x1 + x2 + 0.6*x3 + (0.2 + x1 - 2*x2 + 0.5*x3) * a
horizon: 2
bases:
  survival: [x1, x2, a, a * x1, a * x2]
  censoring: [x1..x20, a, a * x1..x20]
