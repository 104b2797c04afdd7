title: The floor under the censoring weights
aims: See how much the rules of Figure 3 depend on the floor, since the scenario nearly violates positivity.
scenarios: [nonlinear]
n: 400
replicates: 500
primary: regret
sweep: {method.floor: [0.001, 0.01, 0.05, 0.2, 0.5]}
methods:
  L2Q1: {defaults: [L2Q], baseline: false, standardise: false, censoring_basis: censoring}
  O1: {defaults: [ICO], baseline: false, standardise: false, censoring_basis: censoring}
  D11: {defaults: [DRO], baseline: false, standardise: false, survival_basis: survival, censoring_basis: censoring}
