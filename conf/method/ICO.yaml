description: Outcome weighted learning on the inverse-weighted outcome
_target_: simstudy.OutcomeWeightedRule
outcome: inverse_weighted
