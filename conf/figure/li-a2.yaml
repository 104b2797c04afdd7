heading: Figure A.2
title: R² and L² of the Cox model
study: li_cox
kind: boxes
measures: [r2, l2]
where: {method: Cox}
x: censoring
panels: [scenario, n]
note: The printed parameters give ρ² ≈ 0.20.
