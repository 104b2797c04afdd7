description: Fleming and Harrington's weighted log-rank test
_target_: simstudy.methods.logrank.FlemingHarrington
