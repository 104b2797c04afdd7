title: Treatment rules in the nonlinear scenario
aims: Compare linear and Gaussian-kernel rules under right and wrong working models, as in Figure 3 of the supplement to Zhao et al. (2015).
estimands: The value of a rule, E[ln min(T, τ)] if everyone followed it, and its regret against the optimal rule.
scenarios: [nonlinear]
n: [100, 200, 400]
replicates: 1000
primary: regret
methods:  # 1 is a right working model and 0 a wrong one; with two digits, survival comes first
  Cox1:
    description: The Cox model with the right terms
    defaults: [Cox]
    survival_basis: survival
  Cox0:
    description: The Cox model with the wrong terms
    defaults: [Cox]
    survival_basis: wrong
  Q1:
    description: Q-learning with the right censoring model
    defaults: [Q]
    baseline: false
    standardise: false
    censoring_basis: censoring
  Q0:
    description: Q-learning with the wrong censoring model
    defaults: [Q]
    baseline: false
    standardise: false
    censoring_basis: wrong
  L2Q1:
    description: Q-learning with a ridge penalty and the right censoring model
    defaults: [L2Q]
    baseline: false
    standardise: false
    censoring_basis: censoring
  L2Q0:
    description: Q-learning with a ridge penalty and the wrong censoring model
    defaults: [L2Q]
    baseline: false
    standardise: false
    censoring_basis: wrong
  O1:
    description: Inverse-weighted outcome weighted learning with a linear kernel and the right censoring model
    defaults: [ICO]
    baseline: false
    standardise: false
    censoring_basis: censoring
  O0:
    description: Inverse-weighted outcome weighted learning with a linear kernel and the wrong censoring model
    defaults: [ICO]
    baseline: false
    standardise: false
    censoring_basis: wrong
  OG1:
    description: Inverse-weighted outcome weighted learning with a Gaussian kernel and the right censoring model
    defaults: [ICO]
    baseline: false
    standardise: false
    kernel: gaussian
    censoring_basis: censoring
  OG0:
    description: Inverse-weighted outcome weighted learning with a Gaussian kernel and the wrong censoring model
    defaults: [ICO]
    baseline: false
    standardise: false
    kernel: gaussian
    censoring_basis: wrong
  D11:
    description: Doubly robust outcome weighted learning with a linear kernel, the right survival model and the right censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    survival_basis: survival
    censoring_basis: censoring
  D10:
    description: Doubly robust outcome weighted learning with a linear kernel, the right survival model and the wrong censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    survival_basis: survival
    censoring_basis: wrong
  D01:
    description: Doubly robust outcome weighted learning with a linear kernel, the wrong survival model and the right censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    survival_basis: wrong
    censoring_basis: censoring
  D00:
    description: Doubly robust outcome weighted learning with a linear kernel, the wrong survival model and the wrong censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    survival_basis: wrong
    censoring_basis: wrong
  DG11:
    description: Doubly robust outcome weighted learning with a Gaussian kernel, the right survival model and the right censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    kernel: gaussian
    survival_basis: survival
    censoring_basis: censoring
  DG10:
    description: Doubly robust outcome weighted learning with a Gaussian kernel, the right survival model and the wrong censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    kernel: gaussian
    survival_basis: survival
    censoring_basis: wrong
  DG01:
    description: Doubly robust outcome weighted learning with a Gaussian kernel, the wrong survival model and the right censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    kernel: gaussian
    survival_basis: wrong
    censoring_basis: censoring
  DG00:
    description: Doubly robust outcome weighted learning with a Gaussian kernel, the wrong survival model and the wrong censoring model
    defaults: [DRO]
    baseline: false
    standardise: false
    kernel: gaussian
    survival_basis: wrong
    censoring_basis: wrong
claims:
  censoring_is_58_percent:
    statement: About 58% of subjects are censored.
    figure: zhao-3
    rests_on: [arm_coding]
    measure: censored
    where: {n: [100, 200, 400]}
    of: {method: Cox1}
    between: [0.56, 0.60]
  right_cox_is_best:
    statement: The Cox model with the right terms gives the highest value, at every n.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    where: {n: [100, 200, 400]}
    of: {method: Cox1}
    minus: {method: [Cox0, Q1, Q0, L2Q1, L2Q0, O1, O0, OG1, OG0, D11, D10, D01, D00, DG11, DG10, DG01, DG00]}
    above: 0
  wrong_cox_is_biased:
    statement: The Cox model with the wrong terms falls well short of the right one, at every n.
    figure: zhao-3
    rests_on: [arm_coding, sample_sizes]
    measure: regret
    where: {n: [100, 200, 400]}
    of: {method: Cox0}
    minus: {method: Cox1}
    above: 0.01
  linear_rules_do_poorly:
    statement: Linear rules stay far from the optimal rule.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: regret
    where: {n: [100, 200, 400]}
    of: {method: [Q1, Q0, L2Q1, L2Q0, O1, O0, D11, D10, D01, D00]}
    above: 0.02
  linear_rules_do_not_improve:
    statement: Linear rules do not improve from n = 100 to n = 400.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    where: {method: [Q1, Q0, L2Q1, L2Q0, O1, O0, D11, D10, D01, D00]}
    of: {n: 400}
    minus: {n: 100}
    below: 0.005
  gaussian_kernel_gains:
    statement: The Gaussian kernel gains clearly on the linear one at n = 400.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    where: {n: 400}
    of: {method: [OG1, OG0, DG11, DG10, DG01, DG00]}
    minus: {method: [O1, O0, D11, D10, D01, D00]}
    in_order: true
    above: 0.005
  gaussian_kernel_is_no_worse:
    statement: The Gaussian kernel does about as well as the linear one, or better, at every n.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    where: {n: [100, 200, 400]}
    of: {method: [OG1, OG0, DG11, DG10, DG01, DG00]}
    minus: {method: [O1, O0, D11, D10, D01, D00]}
    in_order: true
    above: -0.005
  gaussian_kernel_varies_more:
    statement: Values vary more with the Gaussian kernel than with the linear one at n = 400.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    statistic: sd
    where: {n: 400}
    of: {method: [OG1, OG0, DG11, DG10, DG01, DG00]}
    minus: {method: [O1, O0, D11, D10, D01, D00]}
    in_order: true
    above: 0
  gaussian_ico_is_competitive:
    statement: With the right censoring model, Gaussian ICO is close to every rule but the right Cox model at n = 400.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    where: {n: 400}
    of: {method: OG1}
    minus: {method: [Cox0, Q1, Q0, L2Q1, L2Q0, O1, O0, OG0, D11, D10, D01, D00, DG11, DG10, DG01, DG00]}
    above: -0.005
  double_robustness_lowers_variability:
    statement: With both working models right, Gaussian DRO varies less than Gaussian ICO at n = 400.
    figure: zhao-3
    rests_on: [arm_coding, covariates_of_rules, tuning, sample_sizes]
    measure: value
    statistic: sd
    where: {n: 400}
    of: {method: DG11}
    minus: {method: OG1}
    below: 0
