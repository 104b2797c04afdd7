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
  Threshold: {defaults: [Threshold], measures: [r2, l2, cox_snell]}
large_sample: [Threshold]
claims:
  threshold_measures_are_centred:
    statement: R² and L² centre on their population values in every cell, whether or not the model is right.
    measure: [r2, l2]
    statistic: bias
    between: [-0.03, 0.03]
  threshold_misfit_order:
    statement: Threshold regression's Cox-Snell misfit grows from inverse Gaussian to log-normal to Weibull.
    measure: misfit
    where: {n: 1000, censoring: 0}
    of: {scenario: [lognormal, weibull]}
    minus: {scenario: [inverse_gaussian, lognormal]}
    in_order: true
    above: 0
