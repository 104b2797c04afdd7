description: Q-learning with inverse censoring weights and a ridge penalty
_target_: simstudy.QLearningRule
ridge: true
