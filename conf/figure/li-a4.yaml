heading: Figure A.4
title: R² and L² of threshold regression
study: li_threshold
kind: boxes
measures: [r2, l2]
where: {method: Threshold}
x: censoring
panels: [scenario, n]
