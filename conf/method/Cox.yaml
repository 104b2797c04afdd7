description: The arm with the lower hazard under a Cox model
_target_: simstudy.CoxRule
