"""Accelerated failure time models: ln T = intercept + x'β + σW."""

from typing import ClassVar

import numpy as np
from scipy import special
from scipy.linalg import lapack

from simstudy.survival.covariates import row_products, standardise
from simstudy.survival.links import LINKS, Likelihood, Link
from simstudy.survival.model import SurvivalModel
from simstudy.survival.newton import maximise
from simstudy.survival.target import refuse_events_at_zero

_LARGEST_LOG_TIME = 500
_LARGEST_LOG_HAZARD = 700


class _AFT(SurvivalModel):
    """The likelihood is concave in θ, where W = θ₀ ln T + θ₁ + x'θ₂…, so the fit is made in that form."""

    _link: ClassVar[Link]
    _fixed_scale: ClassVar[bool] = False

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        refuse_events_at_zero(time, event, "in an accelerated failure time model")
        followed = time > 0
        event = event[followed]
        log_time = np.log(time[followed])
        Z, centre, spread = standardise(X[followed])
        kept = _independent_columns(Z)
        design = np.column_stack([log_time - log_time.mean(), np.ones(len(Z)), Z[:, kept]])

        likelihood = Likelihood(self._link, design, np.ones((event.sum(), 1)), np.array([0]), event)
        start = np.zeros(design.shape[1])
        start[0] = 1.0 if self._fixed_scale else 1 / max(log_time.std(), 0.1)
        start[1] = np.log(event.sum() / np.exp(start[0] * design[:, 0]).sum()) * (self._link is LINKS["hazards"])
        free = slice(int(self._fixed_scale), None)
        fixed = start[: free.start]

        def derivatives(estimated: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            value, score, information = likelihood.derivatives(np.concatenate((fixed, estimated)))
            return value, score[free], information[free, free]

        maximum = maximise(derivatives, start[free])
        estimated = maximum.theta if maximum.flat else maximum.theta + maximum.next_step
        theta = np.concatenate((fixed, estimated))
        log_likelihood, _, information = derivatives(estimated)
        self._errors = np.full(X.shape[1], np.inf)
        if maximum.converged and not maximum.flat:
            self._errors[kept] = np.sqrt(np.diag(np.linalg.inv(information))[2 - free.start :]) / spread[kept]

        self.scale_ = 1 / theta[0]
        self.coef_ = np.zeros(X.shape[1])
        self.coef_[kept] = -self.scale_ * theta[2:] / spread[kept]
        self.intercept_ = log_time.mean() - self.scale_ * theta[1] - centre @ self.coef_
        self.log_likelihood_ = log_likelihood - log_time[event].sum()
        self.converged_ = maximum.converged
        problems = {
            "separation": maximum.flat,
            "no convergence": not maximum.converged,
            "collinear terms": len(kept) < X.shape[1],
            "more terms than events": len(kept) > event.sum(),
        }
        self.flags_ = tuple(name for name, found in problems.items() if found)

    def _standard_residual(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return (np.log(times) - self._location(X)[:, None]) / self.scale_

    def _location(self, X: np.ndarray) -> np.ndarray:
        return np.clip(self.intercept_ + row_products(X, self.coef_), -_LARGEST_LOG_TIME, _LARGEST_LOG_TIME)


def _independent_columns(Z: np.ndarray) -> np.ndarray:
    """The columns that earlier ones do not determine: those whose diagonal in the QR factor does not vanish."""
    if not Z.size:
        return np.arange(0)
    diagonal = np.abs(lapack.dgeqrf(Z)[0].diagonal())
    return np.flatnonzero(diagonal > 1e-7 * np.sqrt(len(Z)))


class WeibullAFT(_AFT):
    """The Weibull model: ln T = intercept + x'β + σW, where W has the minimum extreme value law.

    Attributes
    ----------
    intercept_, coef_, scale_ : float, array, float
        The intercept, β and σ, as R's `survreg` gives them.
    log_likelihood_ : float
    converged_ : bool

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y = survival_target([1, 2, 4, 2, 4, 8], [1, 1, 1, 1, 1, 1])
    >>> WeibullAFT().fit([0, 0, 0, 1, 1, 1], y).coef_.round(3).tolist()  # times are twice as long: ln 2
    [0.693]
    """

    _link = LINKS["hazards"]

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray]:
        """−β/σ, with its standard error."""
        return -self.coef_ / self.scale_, self._errors

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(self._standard_residual(X, times), _LARGEST_LOG_HAZARD))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        hazard = self._cumulative_hazard(X, np.array([[horizon]]))[:, 0]
        whole = np.exp(self._location(X) + special.gammaln(1 + self.scale_))
        return np.where(hazard < 1e-16, horizon, whole * special.gammainc(self.scale_, hazard))


class ExponentialAFT(WeibullAFT):
    """The exponential model, which is `WeibullAFT` with σ = 1: a constant hazard.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y = survival_target([1, 2, 3, 2, 4, 6], [1, 1, 1, 1, 1, 1])
    >>> ExponentialAFT().fit([0, 0, 0, 1, 1, 1], y).log_hazard_ratios()[0].round(3).tolist()
    [-0.693]
    """

    _fixed_scale = True


class LogNormalAFT(_AFT):
    """The log-normal model: ln T = intercept + x'β + σW, where W is standard normal.

    Its attributes are those of `WeibullAFT`.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y = survival_target([1, 2, 4, 2, 4, 8], [1, 1, 1, 1, 1, 1])
    >>> LogNormalAFT().fit([0, 0, 0, 1, 1, 1], y).coef_.round(3).tolist()
    [0.693]
    """

    _link = LINKS["normal"]

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return -special.log_ndtr(-self._standard_residual(X, times))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        w = self._standard_residual(X, np.array([[horizon]]))[:, 0]
        failed = np.exp(self._location(X) + self.scale_**2 / 2 + special.log_ndtr(w - self.scale_))
        return failed if horizon == np.inf else failed + horizon * special.ndtr(-w)
