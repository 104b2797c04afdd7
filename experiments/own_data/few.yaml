# What the scenarios of these studies start from: a randomised trial in which nothing matters.
covariates:
  x1..x3: {distribution: norm}
treatment: {probability: 0.5}
survival: {law: weibull, shape: 1.3}
censoring: {law: exponential, rate: 0.4}
horizon: 1.5
scale: identity
