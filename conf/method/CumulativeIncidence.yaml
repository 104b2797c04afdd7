description: Aalen and Johansen's cumulative incidence at a horizon
_target_: simstudy.methods.effects.CumulativeIncidence
