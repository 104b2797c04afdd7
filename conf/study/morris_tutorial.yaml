title: Three estimates of a log hazard ratio
aims: Compare exponential, Weibull and Cox estimates of a treatment effect, as in the worked example of Morris, White and Crowther (2019).
scenarios: [morris]
n: 300
sweep: {gamma: [1, 1.5]}
replicates: 1600
primary: log_hr_treated
methods:
  Weibull: {defaults: [Weibull], measures: [log_hr]}
  Exponential: {defaults: [Exponential], measures: [log_hr]}
  Cox: {defaults: [CoxPH], measures: [log_hr]}
labels: {gamma: γ, log_hr_treated: Log hazard ratio}
claims:
  published_performance:
    statement: Bias, standard errors, coverage and power agree with those of the authors' own estimates.
    figure: [morris-bias, morris-zip]
    measure: log_hr_treated
    where: {n: 300}
    published:
      source: the estimates from the R example of Morris, White and Crowther (2019), summarised by rsimsum.
      replicates: 1600
      columns: [gamma, method, statistic, value, mcse]
      rows:
        - [1, Weibull, bias, -0.0018375, 0.00508]
        - [1, Weibull, sd, 0.2033, 0.0036]
        - [1, Weibull, model_se, 0.20813, 0.000261]
        - [1, Weibull, se_error, 2.376, 1.81]
        - [1, Weibull, coverage, 0.95312, 0.00528]
        - [1, Weibull, reject, 0.70188, 0.0114]
        - [1, Cox, bias, -0.00075158, 0.00508]
        - [1, Cox, sd, 0.20301, 0.00359]
        - [1, Cox, model_se, 0.20817, 0.000261]
        - [1, Cox, se_error, 2.5398, 1.82]
        - [1, Cox, coverage, 0.95437, 0.00522]
        - [1, Cox, reject, 0.69875, 0.0115]
        - [1, Exponential, bias, -0.0015109, 0.00508]
        - [1, Exponential, sd, 0.20316, 0.00359]
        - [1, Exponential, model_se, 0.20806, 0.000261]
        - [1, Exponential, se_error, 2.4154, 1.82]
        - [1, Exponential, coverage, 0.95312, 0.00528]
        - [1, Exponential, reject, 0.70063, 0.0114]
        - [1.5, Weibull, bias, -0.0075527, 0.00385]
        - [1.5, Weibull, sd, 0.15385, 0.00272]
        - [1.5, Weibull, model_se, 0.15397, 0.000106]
        - [1.5, Weibull, se_error, 0.077466, 1.77]
        - [1.5, Weibull, coverage, 0.9525, 0.00532]
        - [1.5, Weibull, reject, 0.905, 0.00733]
        - [1.5, Cox, bias, -0.0064767, 0.00384]
        - [1.5, Cox, sd, 0.15364, 0.00272]
        - [1.5, Cox, model_se, 0.15409, 0.000106]
        - [1.5, Cox, se_error, 0.29251, 1.77]
        - [1.5, Cox, coverage, 0.95188, 0.00535]
        - [1.5, Cox, reject, 0.90375, 0.00737]
        - [1.5, Exponential, bias, 0.038894, 0.00349]
        - [1.5, Exponential, sd, 0.13947, 0.00247]
        - [1.5, Exponential, model_se, 0.15373, 0.000106]
        - [1.5, Exponential, se_error, 10.227, 1.95]
        - [1.5, Exponential, coverage, 0.9625, 0.00475]
        - [1.5, Exponential, reject, 0.86938, 0.00842]
