heading: Figure A.1
title: Population measures of a Cox model against its coefficient
study: li_population
most_replicates: 10  # the paper's, whatever the other studies use
kind: curves
measures: [r2, r2_sph, r2_sh]
labels: {r2: R²_NP}
x: beta
y_label: Explained variation
panels: [nu]
wrap: 1
