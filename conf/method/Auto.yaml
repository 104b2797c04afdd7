description: The recommended rule, which averages over sparse additive survival models
_target_: simstudy.AutoRule
