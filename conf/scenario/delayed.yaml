description: A trial whose treatment acts after a delay
origin: printed
parameters: {delay: 4, median: 12, hr: 0.7, accrual: 6}  # times are in months
treatment: {probability: 0.5, block: 2 * ceil(n / 2)}  # exactly half in each arm
survival:
  law: exponential
  rate: log(2) / median
  log_hazard_ratio: log(hr) * treated * (t > delay)
censoring: {law: exponential, rate: log(2) / 120}
accrual: {duration: accrual}
analysis: {events: 0.75 * n}
