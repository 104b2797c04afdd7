title: Treatment rules in four linear scenarios
aims: Compare five ways to learn a treatment rule from censored data, as in Figures 1 and 2 of the supplement to Zhao et al. (2015).
estimands: The value of a rule, E[ln min(T, τ)] if everyone followed it, and its regret against the optimal rule.
scenarios: [cox_cox, cox_aft, aft_cox, aft_aft]
n: [100, 200, 400]
replicates: 1000
primary: regret
methods:  # the paper uses the outcomes and covariates as they stand
  Cox: {defaults: [Cox], survival_basis: survival}
  Q: {defaults: [Q], baseline: false, standardise: false, censoring_basis: censoring}
  L2Q: {defaults: [L2Q], baseline: false, standardise: false, censoring_basis: censoring}
  ICO: {defaults: [ICO], baseline: false, standardise: false, censoring_basis: censoring}
  DRO: {defaults: [DRO], baseline: false, standardise: false, survival_basis: survival, censoring_basis: censoring}
claims:
  weighted_learning_compares_well:
    statement: ICO and DRO do about as well as both kinds of Q-learning, or better, at n = 200 and 400.
    figure: [zhao-1, zhao-2]
    rests_on: [stand_in_scenarios, covariates_of_rules, tuning]
    measure: value
    where: {n: [200, 400], scenario: [cox_cox, cox_aft, aft_cox, aft_aft]}
    of: {method: [ICO, DRO]}
    minus: {method: [Q, L2Q]}
    above: -0.005
  weighted_learning_beats_wrong_cox:
    statement: Where the Cox model is wrong, ICO and DRO do better than it at n = 200 and 400.
    figure: [zhao-1, zhao-2]
    rests_on: [stand_in_scenarios, covariates_of_rules, tuning]
    measure: value
    where: {n: [200, 400], scenario: [aft_cox, aft_aft]}
    of: {method: [ICO, DRO]}
    minus: {method: Cox}
    above: 0
