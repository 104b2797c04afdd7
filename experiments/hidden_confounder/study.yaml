name: hidden_confounder
title: A hidden confounder biases Cox
aims: Show the bias of a hazard ratio when sicker patients are treated more often and sickness is not recorded.
scenarios:
  registry:
    parameters: {confounding: 1}
    covariates:
      age: norm
      sickness: {distribution: norm, hidden: true}
    treatment: {probability: expit(confounding * sickness)}
    survival: {law: exponential, rate: 0.2, log_hazard_ratio: 0.3 * age + 0.7 * sickness - 0.4 * treated}
    horizon: 5
methods:
  Cox: {defaults: [CoxPH], measures: [log_hr]}
sweep: {confounding: [0, 1]}
n: 500
replicates: 500
primary: log_hr_treated
claims:
  unbiased_when_randomised:
    statement: Without confounding, the estimate is centred on its estimand.
    measure: log_hr_treated
    statistic: bias
    where: {confounding: 0}
    between: [-0.05, 0.05]
  biased_when_confounded:
    statement: With confounding, treatment looks worse than it is.
    measure: log_hr_treated
    statistic: bias
    where: {confounding: 1}
    above: 0.1
