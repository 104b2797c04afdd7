heading: Power
title: Power of three tests when the effect of treatment is delayed
study: delayed_effect
kind: curves
measures: [reject]
x: delay
panels: [median]
x_label: Delay (months)
y_label: Power
