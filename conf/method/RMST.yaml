description: Restricted mean survival time
_target_: simstudy.methods.effects.RMST
