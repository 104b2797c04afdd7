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
  Cox: {defaults: [CoxPH], scoring: in_sample, measures: [r2, r2_sph, r2_sh]}
labels: {r2: R²_NP}
claims:  # the supplement says that R²_NP and R²_SPH have weaknesses, and not which; these are our reading
  r2_np_depends_on_the_baseline:
    statement: For the same hazard ratio, R²_NP changes with the shape of the baseline.
    figure: li-a1
    rests_on: [two_groups]
    measure: r2
    where: {beta: [0.2, 5]}
    of: {nu: 10}
    minus: {nu: 0.5}
    above: 0.01
  measures_level_off:
    statement: R²_NP and R²_SPH level off, however large the effect becomes.
    figure: li-a1
    rests_on: [two_groups]
    measure: [r2, r2_sph]
    where: {nu: [0.5, 1]}
    of: {beta: 5}
    minus: {beta: 3}
    between: [-0.01, 0.01]
