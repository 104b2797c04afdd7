title: Why R² and L² are biased at n = 100 with 50% censoring
aims: Compare the paper's formula with the same measures cut at the last observed time.
defaults: [li_cox]
scenarios: [weibull, lognormal, inverse_gaussian]
n: 100
censoring: [0, 0.5]
sweep: {rho2: [null, 0.5]}
methods:
  Cox: {defaults: [CoxPH], scoring: in_sample, measures: [r2, l2]}
  Cox cut: {defaults: [CoxPH], scoring: in_sample, measures: [r2, l2], accuracy_horizon: last}
  Threshold: {defaults: [Threshold], scoring: in_sample, measures: [r2, l2]}
  Threshold cut: {defaults: [Threshold], scoring: in_sample, measures: [r2, l2], accuracy_horizon: last}
large_sample: [Cox, Cox cut, Threshold, Threshold cut]
