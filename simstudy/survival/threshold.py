"""Threshold regression."""

from functools import partial

import numpy as np

from simstudy.survival import wiener
from simstudy.survival.covariates import row_products, standardise
from simstudy.survival.model import SurvivalModel
from simstudy.survival.newton import maximise
from simstudy.survival.target import refuse_events_at_zero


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
        refuse_events_at_zero(time, event, "in threshold regression")
        followed = time > 0
        Z, centre, spread = standardise(X[followed])
        unit = time.mean()
        t, event = time[followed] / unit, event[followed]
        design = np.column_stack([np.ones(len(t)), Z])
        derivatives = partial(wiener.likelihood, design, t, event)
        theta, log_likelihood, _, self.converged_, flat = maximise(derivatives, _start(design.shape[1], t, event))

        log_start, drift = (np.r_[c[0] - c[1:] @ (centre / spread), c[1:] / spread] for c in np.split(theta, 2))
        log_start[0] += np.log(unit) / 2
        self.log_start_coef_, self.drift_coef_ = log_start, drift / np.sqrt(unit)
        self.log_likelihood_ = log_likelihood - np.log(unit * np.sqrt(2 * np.pi * t[event] ** 3)).sum()
        problems = {
            "no convergence": not self.converged_,
            "separation or collinear terms": flat,
            "more terms than events": len(theta) > event.sum(),
        }
        self.flags_ = tuple(name for name, found in problems.items() if found)

    def _process(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        log_start, drift = (c[0] + row_products(X, c[1:]) for c in (self.log_start_coef_, self.drift_coef_))
        return np.exp(np.clip(log_start, -200, 200)), drift

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        start, drift = self._process(X)
        if horizon == np.inf:
            return np.divide(start, -drift, out=np.full(len(X), np.inf), where=drift < 0)
        return wiener.restricted_mean(horizon, start, drift)

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        start, drift = self._process(X)
        return -wiener.log_survival(times, start[:, None], drift[:, None])


def _start(columns: int, t: np.ndarray, event: np.ndarray) -> np.ndarray:
    """The inverse Gaussian fit without covariates, as if every time were an event."""
    level = max(np.mean(1 / t[event]) - 1 / t.mean(), 0.05) ** -0.5
    theta = np.zeros(2 * columns)
    theta[0] = np.log(level)
    theta[columns] = -level / t.mean() * event.mean()
    return theta
