name: crossing_hazards
title: Treatment rules when hazards cross
aims: See what a rule loses by assuming proportional hazards.
scenarios: [crossing]
methods: [Cox, DRO, Auto]
n: [300, 1200]
replicates: 200
