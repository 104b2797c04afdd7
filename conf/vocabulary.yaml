# Words for the results and keys that simstudy's own methods use. A study's `labels` replace any title.
#
# title          for tables and axes; {} stands for the * in the name
# primary        its rank as the default primary measure
# large_sample   its truth is its value in a very large sample, if the study asks for that
# best           the value that a perfect method has, drawn as the truth
# truth          the legend's words for that line
# estimand       what its truth is in results that were stored without saying
# is_estimate    false if a distance from the truth is no bias
# is_rejection   true if it is plotted with a line at alpha
# instead        another result that says the same and is plotted in its place
# detail         true if it is only tabulated, and plotted when it is primary
measures:
  regret: {title: Regret, primary: 1, best: 0, truth: Optimal rule}
  value: {title: Value, truth: Optimal value, estimand: value of the optimal rule, is_estimate: false, instead: regret}
  r2: {title: R², primary: 2, large_sample: true, truth: Population R²}
  l2: {title: L², large_sample: true, truth: Population L²}
  r2_sh: {title: R²_SH, large_sample: true, truth: Population R²_SH}
  r2_sph: {title: R²_SPH, large_sample: true, truth: Population R²_SPH}
  c_index: {title: Concordance, large_sample: true, truth: Population concordance}
  brier: {title: Brier score, large_sample: true, truth: Population Brier score}
  misfit: {title: Cox-Snell misfit}
  cox_snell: {title: Cumulative hazard, x: Cox-Snell residual, diagonal: Perfect fit (45° line)}
  log_hr_*: {title: 'Log hazard ratio of {}', estimand: conditional log hazard ratio, detail: true}
  weight_mean: {title: Mean censoring weight, detail: true}
  weight_ess: {title: Effective sample size, detail: true}
  weight_floored: {title: Rows at the weight floor, detail: true}
  reject: {title: Rejection rate, is_rejection: true}
  p_value: {title: P-value, detail: true}
  z: {title: z, detail: true}
  rmst: {title: Restricted mean survival}
  rmst_difference: {title: Difference in restricted mean survival}
  survival: {title: Survival}
  survival_difference: {title: Difference in survival}
  incidence: {title: Cumulative incidence}
  incidence_difference: {title: Difference in cumulative incidence}
keys:
  scenario: Scenario
  method: Method
  censoring: Censoring
  beta: β
  nu: ν
  sigma: σ
  rho2: ρ²
  optimal: Value of the best rule
  all +1: Value if all are treated
  all −1: Value if none is
