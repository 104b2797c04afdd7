name: value_coverage
title: Coverage of the cross-fitted value interval
aims: Check that the 95% interval of `simstudy rule` covers, with the treatment probability estimated.
scenarios:
  linear:
    defaults: [../auto_rule/trial.yaml]
    survival: {log_hazard_ratio: 0.5*x1 - 0.3*x2 + (0.1 + 0.25*x1 - 0.2*x3) * a}
  confounded:
    defaults: [../auto_rule/trial.yaml]
    treatment: {probability: expit(0.8*x1 - 0.6*x2)}
    survival: {log_hazard_ratio: 0.5*x1 - 0.3*x2 + (0.25*x3 - 0.15) * a}
  crossing: ../crossing_hazards/crossing.yaml
  nonlinear:
methods:
  Auto: {_target_: coverage_method.interval_covers, method: Auto}
n: 400
replicates: 300
primary: covered
