description: Log-normal
origin: printed
parameters: {sigma: 0.52}
covariates:
  x1: {distribution: uniform}
survival:
  law: lognormal
  mu: x1
  sigma: sigma
solve: {parameter: sigma, between: [0.02, 2]}
