description: The modestly weighted log-rank test
_target_: simstudy.methods.logrank.ModestlyWeighted
