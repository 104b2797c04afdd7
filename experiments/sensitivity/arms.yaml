title: Arms coded 0/1 against ±1
aims: See whether the assumed coding of treatment in the hazards changes Figure 3.
defaults: [zhao_nonlinear]
sweep: {control_code: [0, -1]}
n: [100, 400]
replicates: 500
