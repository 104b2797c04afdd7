description: Threshold regression
_target_: simstudy.ThresholdRegression
