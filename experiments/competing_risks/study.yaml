name: competing_risks
title: One minus Kaplan-Meier overstates a cumulative incidence
aims: Estimate the risk of relapse within five years when patients can die first.
scenarios:
  relapse:
    survival: {law: exponential, rate: 0.1}
    competing: {death: {law: exponential, rate: 0.15}}
    censoring: {law: uniform, low: 0, high: 20}
    truth:
      incidence: {value: 0.1 / 0.25 * (1 - exp(-0.25 * 5)), name: the risk of relapse within five years}
methods:
  Aalen-Johansen: {defaults: [CumulativeIncidence], horizon: 5}
  One minus Kaplan-Meier: {_target_: naive.one_minus_kaplan_meier, horizon: 5}
n: 300
replicates: 200
claims:
  aalen_johansen_is_unbiased:
    statement: The Aalen-Johansen estimate is centred on the risk.
    measure: incidence
    statistic: bias
    of: {method: Aalen-Johansen}
    between: [-0.01, 0.01]
  kaplan_meier_overstates:
    statement: Treating death as censoring overstates the risk.
    measure: incidence
    statistic: bias
    of: {method: One minus Kaplan-Meier}
    above: 0.05
