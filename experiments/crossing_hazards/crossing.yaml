description: Surgery raises the hazard at first and lowers it later
parameters: {early_harm: 1.0}
covariates:
  age: {distribution: truncnorm, a: -2.5, b: 2.5, loc: 65, scale: 10}
  marker: {distribution: lognorm, s: 0.5}
  stage: {levels: [I, II, III], probabilities: [0.4, 0.4, 0.2]}
correlation: [[marker, stage, 0.4]]
treatment:
  probability: expit(-0.03 * (age - 65))  # the old are operated on less often
survival:
  law: piecewise_exponential
  breaks: [0.5]
  rates:
    - 0.3 * exp(treated * (early_harm + 0.06 * (age - 65)))
    - 0.3 * exp(treated * -0.9)
  log_hazard_ratio: 0.5 * log(marker) + 0.6 * (stage == 'III')
censoring: {law: weibull, shape: 2, scale: 7}
horizon: 5
scale: identity  # a rule's value is the mean survival time up to the horizon
