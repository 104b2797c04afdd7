heading: Figure 3
title: Values of the estimated rules in the nonlinear scenario
study: zhao_nonlinear
kind: boxes
measures: [value]
where:
  method: [Cox1, Cox0, Q1, Q0, L2Q1, L2Q0, O1, O0, OG1, OG0, D11, D10, D01, D00, DG11, DG10, DG01, DG00]
x: method
y_label: Value (mean log survival time)
panels: [n]
wrap: 1
lines:
  Better constant rule: [all +1, all −1]
groups:
  Regression: [Cox1, Cox0, Q1, Q0, L2Q1, L2Q0]
  Linear kernel: [O1, O0, D11, D10, D01, D00]
  Gaussian kernel: [OG1, OG0, DG11, DG10, DG01, DG00]
note: >-
  1 marks a right working model and 0 a wrong one; with two digits, survival comes first.
  O is inverse-weighted and D doubly robust outcome weighted learning; G marks the Gaussian kernel.
