defaults: [few]
covariates:
  x4..x20: {distribution: norm}
