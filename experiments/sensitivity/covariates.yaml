title: Rules on x1 to x4 against all 30 covariates, and the Gaussian bandwidth
aims: Find out why the Gaussian kernel gains nothing in Figure 3.
scenarios: [nonlinear]
n: [400, 1600]
replicates: 300
primary: regret
methods:
  D11: &linear {defaults: [DRO], baseline: false, standardise: false, survival_basis: survival, censoring_basis: censoring}
  DG11: &gaussian {<<: *linear, kernel: gaussian}
  DG11 narrow: {<<: *gaussian, bandwidth: 0.25}
  DG11 wide: {<<: *gaussian, bandwidth: 4}
  D11 x1..x4: {<<: *linear, covariates: [x1..x4]}
  DG11 x1..x4: {<<: *gaussian, covariates: [x1..x4]}
  DG11 x1..x4 narrow: {<<: *gaussian, covariates: [x1..x4], bandwidth: 0.25}
  OG1 x1..x4: {<<: *gaussian, covariates: [x1..x4], outcome: inverse_weighted}
sweep: {control_code: [0, -1]}
