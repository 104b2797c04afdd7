"""The maximum likelihood fit of ln T = intercept + x'β + σW.

The likelihood is concave in θ, where W = θ₀ ln T + θ₁ + x'θ₂…, so the fit is made in that form.
"""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.loops import dot, row_dot, total
from simstudy.survival.covariates import standardised_columns
from simstudy.survival.links import EXTREME_VALUE, Likelihood, derivatives
from simstudy.survival.matrices import add_gram, all_terms, cholesky, count, inverse
from simstudy.survival.newton import maximise

_TIME, _INTERCEPT, _FIRST_TERM = range(3)  # places in θ
_LEAST_STARTING_SCALE = 0.1


class AFTFit(NamedTuple):
    intercept: float
    coef: np.ndarray
    scale: float
    ratio_errors: np.ndarray  # of −β/σ
    log_likelihood: float
    converged: bool
    separated: bool
    independent_terms: int
    events: int


@kernel
def fit_aft(X: np.ndarray, log_time: np.ndarray, event: np.ndarray, law: int, fixed_scale: bool) -> tuple:
    """The parts of an `AFTFit`. With `fixed_scale`, σ is 1."""
    n, p = X.shape
    terms, centre, spread = standardised_columns(X)
    mean_log_time = total(log_time) / n
    columns = np.empty((_FIRST_TERM + p, n))
    for i in range(n):
        columns[_TIME, i] = log_time[i] - mean_log_time
        columns[_INTERCEPT, i] = 1
    products = np.zeros((p, p))
    add_gram(products, terms, columns[_INTERCEPT])
    independent = cholesky(products, 1e-11 * n, all_terms(p))[1]
    free = all_terms(len(columns))
    free[_TIME] = not fixed_scale
    for j in range(p):
        free[_FIRST_TERM + j] = independent[j]
        for i in range(n):
            columns[_FIRST_TERM + j, i] = terms[j, i]

    events = count(event)
    likelihood = Likelihood(law, columns, np.full((1, events), 1.0), np.full(1, _TIME), event)
    maximum = maximise(derivatives, likelihood, _start(columns, events, law, fixed_scale), free)
    is_peak = maximum.converged and not maximum.flat
    theta = maximum.theta
    if is_peak:
        for j in range(len(theta)):
            theta[j] += maximum.next_step[j]
    log_likelihood, _, information = derivatives(likelihood, theta)
    covariance = inverse(cholesky(information, 0.0, free)[0])

    scale = 1 / theta[_TIME]
    coef = np.empty(p)
    errors = np.empty(p)
    for j in range(p):
        place = _FIRST_TERM + j
        coef[j] = -scale * theta[place] / spread[j]
        errors[j] = np.sqrt(covariance[place, place]) / spread[j] if is_peak and free[place] else np.inf
    intercept = mean_log_time - scale * theta[_INTERCEPT] - dot(centre, coef)
    log_likelihood -= dot(log_time, event)
    return intercept, coef, scale, errors, log_likelihood, maximum.converged, maximum.flat, count(independent), events


@step
def _start(columns: np.ndarray, events: int, law: int, fixed_scale: bool) -> np.ndarray:
    """No effects, σ as the spread of ln T and, for proportional hazards, the intercept that is best with those."""
    log_time = columns[_TIME]
    theta = np.zeros(len(columns))
    spread = np.sqrt(row_dot(columns, _TIME, log_time) / len(log_time))
    theta[_TIME] = 1.0 if fixed_scale else 1 / max(spread, _LEAST_STARTING_SCALE)
    if law == EXTREME_VALUE:
        exposure = 0.0
        for i in range(len(log_time)):
            exposure += exp(theta[_TIME] * log_time[i])
        theta[_INTERCEPT] = np.log(events / exposure)
    return theta
