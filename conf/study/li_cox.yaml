title: R² and L² of the Cox model
aims: See how well R² and L² estimate their population values for a Cox model at ρ² = 0.2, as in Figures A.2 and A.3 of the supplement to Li and Wang (2019).
estimands: The large-sample R² and L² of the fitted model's predicted mean.
scenarios: [weibull, lognormal, inverse_gaussian]
n: [100, 250, 1000]
censoring: [0, 0.1, 0.25, 0.5]
replicates: 1000
primary: r2
methods:
  Cox: {defaults: [CoxPH], scoring: in_sample, measures: [r2, l2, cox_snell, log_hr]}
large_sample: [Cox]
claims:  # the authors read boxplots, so bias is that of the median
  printed_parameters_give_rho2:
    statement: The printed parameters give an explained variance of about 0.20.
    figure: li-a2
    rests_on: [extreme_value_law]
    measure: r2
    where: {scenario: [weibull, lognormal, inverse_gaussian], n: 1000, censoring: 0}
    between: [0.18, 0.22]
  cox_measures_are_centred:
    statement: In the Weibull and log-normal settings, R² and L² centre on their population values in every cell.
    figure: li-a2
    rests_on: [extreme_value_law]
    measure: [r2, l2]
    statistic: median_bias
    where: {scenario: [weibull, lognormal], n: [100, 250, 1000], censoring: [0, 0.1, 0.25, 0.5]}
    between: [-0.03, 0.03]
  cox_measures_are_centred_under_misfit:
    statement: In the inverse Gaussian setting they do so too, except at n = 100 with 50% censoring.
    figure: li-a2
    measure: [r2, l2]
    statistic: median_bias
    where: {scenario: inverse_gaussian, n: [100, 250, 1000], censoring: [0, 0.1, 0.25, 0.5]}
    unless: {n: 100, censoring: 0.5}
    between: [-0.03, 0.03]
  cox_bias_appears_under_misfit:
    statement: At n = 100 with 50% censoring, R² is more biased in the inverse Gaussian setting than in the others.
    figure: li-a2
    measure: r2
    statistic: absolute_median_bias
    where: {n: 100, censoring: 0.5}
    of: {scenario: inverse_gaussian}
    minus: {scenario: [weibull, lognormal]}
    above: 0
  cox_misfit_order:
    statement: The Cox model's lack of fit grows from the Weibull to the log-normal to the inverse Gaussian setting.
    figure: li-a3
    rests_on: [extreme_value_law]
    measure: misfit
    where: {n: 1000, censoring: 0}
    of: {scenario: [lognormal, inverse_gaussian]}
    minus: {scenario: [weibull, lognormal]}
    in_order: true
    above: 0
