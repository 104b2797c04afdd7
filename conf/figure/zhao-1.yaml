heading: Figure 1
title: Values of the estimated rules, n = 200
study: zhao_linear
kind: boxes
measures: [value]
where: {n: 200, method: [Cox, Q, L2Q, ICO, DRO]}
x: method
y_label: Value (mean log survival time)
panels: [scenario]
wrap: 2
share_y: false
