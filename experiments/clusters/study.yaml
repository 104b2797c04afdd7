name: clusters
title: Ignoring clusters loses coverage
aims: Compare Cox's usual and cluster-robust intervals when whole hospitals are randomised.
scenarios:
  hospitals:
    clusters: {size: 10}
    covariates:
      frailty: {distribution: gamma, a: 2, scale: 0.5, hidden: true, per: cluster}
    treatment: {per: cluster, block: 2}
    survival: {law: exponential, rate: 0.2, log_hazard_ratio: log(frailty) - 0.4 * treated}
    horizon: 5
methods:
  Usual: {defaults: [CoxPH], measures: [log_hr]}
  Robust: {defaults: [CoxPH], measures: [log_hr], cluster: cluster}
n: 800
replicates: 1000
claims:
  usual_intervals_are_too_short:
    statement: The usual interval covers far less often than 95%.
    measure: log_hr_treated
    statistic: coverage
    of: {method: Usual}
    below: 0.9
  robust_intervals_hold:
    statement: The robust interval covers about as often as it should.
    measure: log_hr_treated
    statistic: coverage
    of: {method: Robust}
    above: 0.9
