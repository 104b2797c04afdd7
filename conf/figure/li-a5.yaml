heading: Figure A.5
title: Cox-Snell residuals of threshold regression, with no censoring
study: li_threshold
kind: overlay
measures: [cox_snell]
where: {method: Threshold, censoring: 0}
panels: [scenario, n]
