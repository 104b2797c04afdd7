name: rule_coverage
title: Coverage and verdicts of simstudy rule
aims: Check its 95% intervals, and count how often it says that tailoring helps.
scenarios:
  noise_few: few
  noise_many: many
  one_arm_best:  # with censoring that depends on covariates and on the arm
    defaults: [few]
    survival: {log_hazard_ratio: 0.6*x1 - 0.4*x2 - 0.3*treated}
    censoring: &dependent {log_hazard_ratio: 0.5*x1 + 0.3*x3 + 0.3*treated*x2}
  signal_few:
    defaults: [few]
    survival: &signal {log_hazard_ratio: 0.6*x1 - 0.4*x2 + 0.4*x3*a}
  signal_many:
    defaults: [many]
    survival: *signal
  dependent_few:
    defaults: [few]
    survival: *signal
    censoring: *dependent
methods:
  Auto: {_target_: checks.rule_covers, method: Auto}
n: [150, 600]
replicates: 300
primary: tailoring_helps
