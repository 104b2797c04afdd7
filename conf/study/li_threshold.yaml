title: R² and L² of threshold regression
aims: See how well R² and L² estimate their population values for threshold regression at ρ² = 0.5, as in Figures A.4 and A.5 of the supplement to Li and Wang (2019).
estimands: The large-sample R² and L² of the fitted model's predicted mean.
scenarios: [weibull, lognormal, inverse_gaussian]
n: [100, 250, 1000]
censoring: [0, 0.1, 0.25, 0.5]
replicates: 1000
primary: r2
sweep: {rho2: 0.5}
methods:
  Threshold: {defaults: [Threshold], scoring: in_sample, measures: [r2, l2, cox_snell]}
large_sample: [Threshold]
claims:  # the authors read boxplots, so bias is that of the median
  threshold_measures_are_centred:
    statement: R² and L² centre on their population values in every cell, whether or not the model is right.
    figure: li-a4
    rests_on: [solved_parameter, extreme_value_law]
    measure: [r2, l2]
    statistic: median_bias
    where: {scenario: [weibull, lognormal, inverse_gaussian], n: [100, 250, 1000], censoring: [0, 0.1, 0.25, 0.5]}
    between: [-0.03, 0.03]
  threshold_misfits_weibull:
    statement: Threshold regression fits the Weibull setting worse than the other two.
    figure: li-a5
    rests_on: [solved_parameter, extreme_value_law]
    measure: misfit
    where: {n: 1000, censoring: 0}
    of: {scenario: weibull}
    minus: {scenario: [lognormal, inverse_gaussian]}
    above: 0
