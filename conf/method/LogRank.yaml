description: The log-rank test
_target_: simstudy.methods.logrank.LogRank
