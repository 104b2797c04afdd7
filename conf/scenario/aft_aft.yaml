description: Log-normal survival, log-normal censoring
origin: assumed
assumptions: The supplement does not give the paper's four scenarios, so these are stand-ins.
covariates:
  x1..x30: {distribution: uniform}
treatment: {probability: 0.5}
survival:
  law: lognormal
  mu: -0.2 - 0.5*x1 + 0.5*x2 + 0.3*x3 + (0.5 - 0.1*x1 - 0.6*x2 + 0.1*x3) * a
censoring:
  law: lognormal
  mu: 0.5 - 0.8*x1 + 0.4*x2 + 0.4*x3 + (0.5 - 0.1*x1 - 0.6*x2 + 0.3*x3) * a
horizon: 2.5
bases:
  survival: [x1..x20, a, a * x1..x20]
  censoring: [x1..x20, a, a * x1..x20]
