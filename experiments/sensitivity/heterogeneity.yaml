title: Why L2Q beats outcome weighted learning in two stand-in scenarios
aims: Compare the rules where one arm is nearly best for everyone, and again with that average effect removed.
defaults: [zhao_linear]
scenarios:
  aft_cox:
    defaults: [aft_cox]
    parameters: {average_effect: 0.15}  # the stand-in's own
    survival: {mu: -0.5 - 0.8*x1 + 0.7*x2 + 0.2*x3 + (average_effect + 0.45 - 0.4*x1 - 0.1*x2 - 0.4*x3) * a}
sweep: {average_effect: [0.15, 0]}
n: 400
replicates: 500
