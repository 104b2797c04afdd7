name: auto_zhao
title: AutoRule against DRO in the five scenarios of Zhao et al.
aims: Measure AutoRule's regret beside that of DRO with the paper's working models, on the same samples.
defaults: [zhao_linear]
scenarios:
  cox_cox:
  cox_aft:
  aft_cox:
  aft_aft:
  nonlinear:
methods:  # in `nonlinear`, this DRO is D11
  DRO: {defaults: [DRO], baseline: false, standardise: false, survival_basis: survival, censoring_basis: censoring}
  Auto:
n: 400
replicates: 300
seed: 2028  # not one that was used to develop the rule
