description: Cox survival and censoring with a nonlinear optimal rule
origin: printed
assumptions: Treatment enters the hazards as 0/1, which gives the printed 58% censoring.
parameters:
  control_code: 0  # what the arm a = -1 counts as in the hazards; -1 gives ±1 coding
covariates:
  x1..x30: {distribution: uniform}
treatment: {probability: 0.5}
survival:
  law: weibull
  shape: 2
  log_hazard_ratio: >-
    -0.5*sin(pi*x2) + 0.5*sin(pi*x3)
    + (0.5 - 0.5*sin(pi*x1) - 0.5*sin(pi*x2)) * where(treated, 1, control_code)
censoring:
  law: weibull
  shape: 2
  log_hazard_ratio: >-
    0.3*cos(2*pi*x1) + 0.5*cos(2*pi*x2) + 0.5*cos(2*pi*x3) - cos(2*pi*x4)
    + (1 - 1.5*cos(2*pi*x1) - 1.5*cos(2*pi*x2) + cos(2*pi*x3)) * where(treated, 1, control_code)
horizon: 2
bases:
  survival: [sin(pi*x1..x3), a, a * sin(pi*x1..x2)]
  censoring: [cos(2*pi*x1..x4), a, a * cos(2*pi*x1..x3)]
  wrong: [x1..x20, a, a * x1..x20]
