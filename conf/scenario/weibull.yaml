description: Weibull
origin: printed
parameters: {sigma: 0.52}
covariates:
  x1: {distribution: uniform}
survival:
  law: weibull  # ln T = x1 + sigma W, with W the minimum extreme value law
  shape: 1 / sigma
  scale: exp(x1)
solve: {parameter: sigma, between: [0.02, 3]}
