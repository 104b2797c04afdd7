# What the scenarios of family.yaml start from.
covariates:
  x1..x20: {distribution: norm}
treatment: {probability: 0.5}
survival: {law: weibull, shape: 1.3}
censoring: {law: exponential, rate: 0.4, log_hazard_ratio: 0.3 * x5}
horizon: 2.5
