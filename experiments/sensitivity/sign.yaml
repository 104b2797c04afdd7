title: The printed sign against the corrected one
aims: Measure the bias of each pseudo-outcome under a right survival model and a wrong censoring model, and what the sign does to the rule.
scenarios: [nonlinear]
sweep: {control_code: -1}
n: 1500
replicates: 300
primary: error
methods:
  Corrected: {_target_: outcome_bias.mean_outcome, censoring_basis: wrong, floor: 0}
  Printed: {_target_: outcome_bias.mean_outcome, censoring_basis: wrong, floor: 0, sign: printed}
  Inverse weighting: {_target_: outcome_bias.mean_outcome, censoring_basis: wrong, floor: 0, inverse_weighted: true}
  D10: &rule {defaults: [DRO], baseline: false, standardise: false, survival_basis: survival, censoring_basis: wrong}
  D10 printed: {<<: *rule, sign: printed}
