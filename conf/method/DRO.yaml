description: Outcome weighted learning on the doubly robust outcome
_target_: simstudy.OutcomeWeightedRule
outcome: doubly_robust
