name: plugin_method
title: A lasso on doubly robust contrasts, beside DRO
aims: Compare a method written in one function with a built-in one, on the same samples.
scenarios: [cox_aft]
methods:
  DRO: {defaults: [DRO], survival_basis: survival, censoring_basis: censoring}
  Lasso: {_target_: methods.lasso_contrast, folds: 5}
n: [200, 800]
replicates: 200
claims:
  lasso_wins_in_large_samples:
    statement: At n = 800 the lasso has lower regret than DRO.
    measure: regret
    where: {n: 800}
    of: {method: Lasso}
    minus: {method: DRO}
    below: 0
