"""Threshold regression."""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.loops import dot, total
from simstudy.survival import wiener
from simstudy.survival.covariates import row_products, standardised_columns
from simstudy.survival.matrices import all_terms, count
from simstudy.survival.model import SurvivalModel
from simstudy.survival.newton import maximise
from simstudy.survival.target import followed_rows
from simstudy.survival.wiener import likelihood

_LARGEST_LOG_START = 200.0


class ThresholdRegression(SurvivalModel):
    """Failure is the first time that a Wiener process with drift μ, started at y₀, reaches 0.

    ln y₀ and μ are each linear in x (Lee and Whitmore 2006). A fit has `log_start_coef_` and `drift_coef_`,
    each with its intercept first, `log_likelihood_` and `converged_`. Where μ ≥ 0 the unrestricted mean
    is infinite, which is why `predict_mean` restricts it by default.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("inverse_gaussian").sample(500)
    >>> X, y = data[["x1"]], simstudy.survival_target(data["time"], data["event"])
    >>> ThresholdRegression().fit(X, y).converged_
    True
    """

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        X, time, event = followed_rows(X, time, event, "in threshold regression")
        self.log_start_coef_, self.drift_coef_, self.log_likelihood_, self.converged_, flat = _fit(X, time, event)
        problems = {
            "no convergence": not self.converged_,
            "separation or collinear terms": flat,
            "more terms than events": 2 * len(self.drift_coef_) > np.count_nonzero(event),
        }
        self.flags_ = tuple(filter(problems.get, problems))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        start, drift = _process(X, self.log_start_coef_, self.drift_coef_)
        if horizon == np.inf:
            return np.divide(start, -drift, out=np.full(len(X), np.inf), where=drift < 0)
        return wiener.restricted_mean(horizon, start, drift)

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        start, drift = _process(X, self.log_start_coef_, self.drift_coef_)
        return -wiener.log_survival(times, start[:, None], drift[:, None])


@kernel
def _process(X: np.ndarray, log_start_coef: np.ndarray, drift_coef: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's y₀ and μ."""
    start = row_products(X, log_start_coef[1:], None)
    drift = row_products(X, drift_coef[1:], None)
    for i in range(len(X)):
        start[i] = exp(min(max(log_start_coef[0] + start[i], -_LARGEST_LOG_START), _LARGEST_LOG_START))
        drift[i] += drift_coef[0]
    return start, drift


@kernel
def _fit(X: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple:
    """The fit is made on standardised covariates, with the mean time as the unit."""
    n, p = X.shape
    terms, centre, spread = standardised_columns(X)
    unit = total(time) / n
    t = np.empty(n)
    columns = np.empty((1 + p, n))
    constant = 0.0  # the part of the log-likelihood that `likelihood` leaves out
    for i in range(n):
        t[i] = time[i] / unit
        constant -= np.log(unit * t[i] * np.sqrt(2 * np.pi * t[i])) if event[i] else 0.0
        columns[0, i] = 1
        for j in range(p):
            columns[1 + j, i] = terms[j, i]
    maximum = maximise(likelihood, (columns, t, event), _start(1 + p, t, event), all_terms(2 + 2 * p))
    log_start = _unstandardised(maximum.theta[: 1 + p], centre, spread, 1.0)
    log_start[0] += np.log(unit) / 2
    drift = _unstandardised(maximum.theta[1 + p :], centre, spread, np.sqrt(unit))
    return log_start, drift, maximum.log_likelihood + constant, maximum.converged, maximum.flat


@step
def _start(columns: int, t: np.ndarray, event: np.ndarray) -> np.ndarray:
    """The inverse Gaussian fit without covariates, as if every time were an event. The mean of t is 1."""
    reciprocals = 0.0
    for i in range(len(t)):
        reciprocals += event[i] / t[i]
    level = 1 / np.sqrt(max(reciprocals / count(event) - 1, 0.05))
    theta = np.zeros(2 * columns)
    theta[0] = np.log(level)
    theta[columns] = -level * count(event) / len(t)
    return theta


@step
def _unstandardised(coef: np.ndarray, centre: np.ndarray, spread: np.ndarray, divisor: float) -> np.ndarray:
    """The intercept and slopes for the covariates as they were given."""
    result = np.empty(len(coef))
    for j in range(len(spread)):
        result[1 + j] = coef[1 + j] / spread[j] / divisor
    result[0] = coef[0] / divisor - dot(result[1:], centre)
    return result
