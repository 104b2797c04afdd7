description: Q-learning with inverse censoring weights
_target_: simstudy.QLearningRule
