title: Three measures of explained variation as the effect grows
aims: Trace R², R²_SPH and R²_SH of a Cox model over its coefficient, as in Figure A.1 of the supplement to Li and Wang (2019).
estimands: The population value of each measure, approximated by the mean of 10 samples of 5,000.
scenarios: [two_group]
n: 5000
censoring: 0
sweep:
  beta: [0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5]
  nu: [0.5, 1, 10]
replicates: 10
primary: r2
methods:
  Cox: {defaults: [CoxPH], measures: [r2, r2_sph, r2_sh]}
claims:
  older_measures_ignore_the_baseline:
    statement: R²_SPH and R²_SH do not respond to the baseline's shape (our reading of the weakness that the supplement mentions).
    measure: [r2_sph, r2_sh]
    of: {nu: 10}
    minus: {nu: 0.5}
    between: [-0.01, 0.01]
