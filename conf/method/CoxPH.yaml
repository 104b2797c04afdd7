description: Cox's proportional hazards model
_target_: simstudy.CoxPH
