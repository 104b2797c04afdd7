description: The exponential model, with a constant hazard
_target_: simstudy.ExponentialAFT
