description: The log-normal accelerated failure time model
_target_: simstudy.LogNormalAFT
