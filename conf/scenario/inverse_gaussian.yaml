description: Inverse Gaussian
origin: printed
parameters: {alpha0: 3, alpha1: -1.55, beta0: -1, beta1: 0.6}
covariates:
  x1: {distribution: uniform}
survival:
  law: inverse_gaussian
  mean: -exp(alpha0 + alpha1*x1) / (beta0 + beta1*x1)
  shape: exp(2 * (alpha0 + alpha1*x1))
solve: {parameter: alpha1, between: [-8, -0.95]}
