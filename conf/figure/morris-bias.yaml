heading: Bias
title: Bias of three estimates of the log hazard ratio
study: morris_tutorial
kind: lollipop
measures: [log_hr_treated]
statistic: bias
x: method
panels: [gamma]
y_label: Bias of the log hazard ratio
