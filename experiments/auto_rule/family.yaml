name: auto_family
title: AutoRule in twelve other scenarios
aims: See where AutoRule's working assumptions fail, beside DRO and the Cox rule with their default terms.
methods: [DRO, Cox, Auto]
n: [400, 1600]
replicates: 100
seed: 2028  # not one that was used to develop the rule
scenarios:
  linear:
    defaults: [trial]
    survival: {log_hazard_ratio: 0.5*x1 - 0.3*x2 + (0.1 + 0.25*x1 - 0.2*x3) * a}
  no_heterogeneity:
    defaults: [trial]
    survival: {log_hazard_ratio: 0.5*x1 - 0.4*x2 + 0.3*x3 - 0.15 * a}
  threshold:
    defaults: [trial]
    survival: {log_hazard_ratio: 0.4*x1 + 0.5*(x2 > 0) + (0.25 - 0.8*(x3 > 0.5)) * a}
  subgroup:
    defaults: [trial]
    survival: {law: lognormal, mu: 0.3*x4 + (1.0*(x1 > 0)*(x2 > -0.3) - 0.3) * a}
  product:
    defaults: [trial]
    survival: {log_hazard_ratio: 0.3*x3 + (0.05 + 0.4*x1*x2) * a}
  circle:
    defaults: [trial]
    survival: {law: loglogistic, shape: 2, scale: exp(0.3*x1 + 0.2 * (1.5 - x1**2 - x2**2) * a)}
  wave:
    defaults: [trial]
    survival: {law: gompertz, shape: 0.4, rate: 0.6, log_hazard_ratio: 0.5*abs(x2) + 0.45*sin(2.5*x1) * a}
  dense:
    defaults: [trial]
    correlation: 0.2
    survival:
      log_hazard_ratio: 0.12*(x1 + x2 + x3 + x4 + x5 + x6) + 0.08*(x1 - x2 + x7 - x8 + x9 - x10 + x11 + x12) * a
  crossing:
    defaults: [trial]
    survival: {shape: 1.3 + 0.6*a, scale: exp(0.3*x1 + (0.2*x2 - 0.1) * a)}
  crossing_by_subgroup:
    defaults: [trial]
    scale: identity
    survival:
      law: piecewise_exponential
      breaks: [0.5]
      rates: [0.7 * exp(0.5*x1*a), 0.7 * exp(-0.5*x1*a + 0.2*a)]
      log_hazard_ratio: 0.4*x2
  confounded:
    defaults: [trial]
    treatment: {probability: expit(0.8*x1 - 0.6*x2 + 0.4*x4), known: false}
    survival: {log_hazard_ratio: 0.5*x1 - 0.3*x2 + 0.2*x4 + 0.2*x1**2 + (0.25*x3 - 0.15) * a}
  clinical:
    covariates:
      age: {distribution: norm, loc: 60, scale: 10}
      marker: {distribution: lognorm, s: 1}
      stage: {levels: [I, II, III], probabilities: [0.4, 0.4, 0.2]}
      z1..z4: {distribution: bernoulli, p: 0.4}
    correlation: 0.2
    treatment: {probability: 0.67}
    survival:
      law: weibull
      shape: 0.8
      scale: 5
      log_hazard_ratio: 0.03*(age - 60) + 0.8*(stage == 'III') + (0.3*z1 - 0.25 - 0.45*log(marker)) * treated
    censoring: {law: weibull, shape: 3, scale: 6}
    horizon: 5
    scale: identity
