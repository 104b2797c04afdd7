authors: Li and Wang (2019)
citation: Li and Wang (2019), Journal of the American Statistical Association 114, 1815-1825, doi 10.1080/01621459.2018.1515079. Figures A.1 to A.5 of its supplement.
position: 2
by_default: true
studies: [li_population, li_cox, li_threshold]
figures: [li-a1, li-a2, li-a3, li-a4, li-a5]
corrections:
  - The caption of Figure A.1 lists ν = 1 twice. We take its bottom panel to be ν = 10.
assumptions:
  two_groups:
    statement: The supplement does not give the setting of Figure A.1, so we use two equal groups with Weibull times.
  extreme_value_law:
    statement: The Weibull setting's error has the minimum extreme value law, which is the one that gives Weibull times.
  solved_parameter:
    statement: >-
      Figures A.4 and A.5 have ρ² = 0.5, but the supplement does not print their parameters. We start from those of
      Figure A.2, and solve for σ, or for α₁ in the inverse Gaussian setting.
    alternatives:
      alpha0:
        statement: α₀ is solved for in place of α₁
        study: li_threshold
        overrides: {scenario.inverse_gaussian.solve: {parameter: alpha0, between: [2, 8]}}
      beta0:
        statement: β₀ is solved for in place of α₁
        study: li_threshold
        overrides: {scenario.inverse_gaussian.solve: {parameter: beta0, between: [-6, -1]}}
