description: Log-normal survival, Cox censoring
origin: assumed
assumptions: The supplement does not give the paper's four scenarios, so these are stand-ins.
covariates:
  x1..x30: {distribution: uniform}
treatment: {probability: 0.5}
survival:
  law: lognormal
  mu: -0.5 - 0.8*x1 + 0.7*x2 + 0.2*x3 + (0.6 - 0.4*x1 - 0.1*x2 - 0.4*x3) * a
censoring:
  law: weibull
  shape: 2
  log_hazard_ratio: -0.5*x1 - 0.5*x2 + 0.2*x3 - (1 - 0.5*x1 + 0.3*x2 - 0.5*x3) * a
horizon: 2
bases:
  survival: [x1..x20, a, a * x1..x20]
  censoring: [x1..x3, a, a * x1..x3]
