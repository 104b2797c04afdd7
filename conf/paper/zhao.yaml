authors: Zhao et al. (2015)
citation: Zhao, Zeng, Laber, Song, Yuan and Kosorok (2015), Biometrika 102, 151-168, doi 10.1093/biomet/asu050. Figures 1 to 3 of its supplement.
position: 1
by_default: true
studies: [zhao_linear, zhao_nonlinear]
figures: [zhao-1, zhao-2, zhao-3]
corrections:
  - >-
    The supplement prints the doubly robust outcome with its augmentation term subtracted. It must be added:
    as printed, it doubles the bias from a wrong censoring model. Every result here uses the corrected sign.
assumptions:
  stand_in_scenarios:
    statement: The supplement does not give the four scenarios of Figures 1 and 2, so we made up four of the same kinds.
  arm_coding:
    statement: Treatment enters the hazards of Figure 3 as 0 or 1, because that gives the printed 58% censoring.
    alternatives:
      plus_minus:
        statement: the arms are −1 and +1 in the hazards, as in the paper's notation
        study: zhao_nonlinear
        overrides: {control_code: -1}
  covariates_of_rules:
    statement: The learnt rules see all 30 covariates. The supplement does not say which they see.
    alternatives:
      four_covariates:
        statement: the rules see only the four covariates that matter
        study: zhao_nonlinear
        overrides:
          method.Q1.covariates: &four [[x1..x4]]
          method.Q0.covariates: *four
          method.L2Q1.covariates: *four
          method.L2Q0.covariates: *four
          method.O1.covariates: *four
          method.O0.covariates: *four
          method.OG1.covariates: *four
          method.OG0.covariates: *four
          method.D11.covariates: *four
          method.D10.covariates: *four
          method.D01.covariates: *four
          method.D00.covariates: *four
          method.DG11.covariates: *four
          method.DG10.covariates: *four
          method.DG01.covariates: *four
          method.DG00.covariates: *four
  tuning:
    statement: >-
      Costs and penalties are chosen from our own grids by five-fold cross-validation. The Gaussian kernel's width is
      the median squared distance, and the chance of staying uncensored is floored at 0.05.
  sample_sizes:
    statement: Figure 3 uses n = 100, 200 and 400, the sizes of the paper's other simulations.
