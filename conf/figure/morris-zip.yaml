heading: Coverage
title: 95% intervals for the log hazard ratio
study: morris_tutorial
kind: zip
measures: [log_hr_treated]
panels: [gamma, method]
y_label: Log hazard ratio
