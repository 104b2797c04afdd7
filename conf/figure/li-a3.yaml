heading: Figure A.3
title: Cox-Snell residuals of the Cox model, with no censoring
study: li_cox
kind: overlay
measures: [cox_snell]
where: {method: Cox, censoring: 0}
panels: [scenario, n]
note: The printed parameters give ρ² ≈ 0.20.
