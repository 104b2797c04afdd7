description: Kaplan-Meier survival at a horizon
_target_: simstudy.methods.effects.Milestone
