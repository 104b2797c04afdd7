description: Two groups with proportional Weibull hazards
origin: assumed
assumptions: The supplement does not give this setting, and lists ν = 1 twice; the last is taken as 10.
parameters: {beta: 0.2, nu: 1}
covariates:
  x1: {distribution: bernoulli, p: 0.5}
survival:
  law: weibull
  shape: nu
  scale: 2
  log_hazard_ratio: beta * 10 * x1  # the covariate is 0 or 10
