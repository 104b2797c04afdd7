description: The most extreme of several weighted log-rank tests
_target_: simstudy.methods.logrank.MaxCombo
