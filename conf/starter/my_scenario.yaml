description: A randomised trial with Weibull times
parameters: {effect: -0.4}
covariates:
  age: {distribution: norm, loc: 60, scale: 10}
  stage: {levels: [I, II, III], probabilities: [0.5, 0.3, 0.2]}
correlation: 0.3
treatment: {probability: 0.5}
survival:
  law: weibull
  shape: 1.5
  scale: 4
  log_hazard_ratio: 0.03 * (age - 60) + 0.8 * (stage == 'III') + effect * treated
censoring: {law: exponential, rate: 0.1}
horizon: 8
