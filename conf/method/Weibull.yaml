description: The Weibull accelerated failure time model
_target_: simstudy.WeibullAFT
