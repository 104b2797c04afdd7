name: censoring_sweep
title: How censoring wears down R² and L²
aims: Follow the Cox model's R² and L² as censoring rises to 70%, running each cell until its R² is precise.
defaults: [li_cox]
scenarios: [weibull, lognormal]
n: [100, 500]
censoring: [0, 0.2, 0.4, 0.55, 0.7]
target_mcse: 0.003
max_replicates: 2000
