name: accuracy_coverage
title: Coverage of the intervals of simstudy accuracy
aims: Check that each 95% interval holds the accuracy that the fitted model has for new subjects.
scenarios:
  noise_few: few
  noise_many: many
  signal_few:
    defaults: [few]
    survival: &signal {log_hazard_ratio: 0.6*x1 - 0.4*x2}
  signal_many:
    defaults: [many]
    survival: *signal
  dependent_few:
    defaults: [few]
    survival: *signal
    censoring: &dependent {log_hazard_ratio: 0.5*x1 + 0.3*x3}
  dependent_many:
    defaults: [many]
    survival: *signal
    censoring: *dependent
methods:
  Cox: {_target_: checks.accuracy_covers, model: cox}
n: [150, 600]
replicates: 500
primary: r2_covered
