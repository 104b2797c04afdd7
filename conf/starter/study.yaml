# Run it with `simstudy run study.yaml`. Override any key, as in `n=200,800 effect=0,-0.5`.
aims: Compare a Cox model with a method of our own.
scenarios: [my_scenario]  # my_scenario.yaml, beside this file
methods:
  Cox: CoxPH
  Rates: {_target_: my_method.rate_ratio}  # a function in my_method.py
n: [100, 400]
censoring: [0.2, 0.5]
replicates: 200
primary: log_hr_treated
claims:
  cox_covers:
    statement: The Cox model's 95% interval covers the true effect about as often as it should.
    measure: log_hr_treated
    statistic: coverage
    of: {method: Cox}
    between: [0.9, 0.99]
