"""Accelerated failure time models: ln T = intercept + x'β + σW."""

from typing import ClassVar

import numpy as np
from scipy import special

from simstudy.exponential import exponentials
from simstudy.survival.aft_solver import AFTFit, fit_aft
from simstudy.survival.covariates import row_products
from simstudy.survival.links import EXTREME_VALUE, NORMAL
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import followed_rows

_LARGEST_LOG_TIME = 500
_LARGEST_LOG_HAZARD = 700


class _AFT(SurvivalModel):
    _law: ClassVar[int]  # of W
    _fixed_scale: ClassVar[bool] = False

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        X, time, event = followed_rows(X, time, event, "in an accelerated failure time model")
        fit = AFTFit(*fit_aft(X, np.log(time), event, self._law, self._fixed_scale))
        self.intercept_ = fit.intercept
        self.coef_ = fit.coef
        self.scale_ = fit.scale
        self._errors = fit.ratio_errors
        self.log_likelihood_ = fit.log_likelihood
        self.converged_ = fit.converged
        problems = {
            "separation": fit.separated,
            "no convergence": not fit.converged,
            "collinear terms": fit.independent_terms < X.shape[1],
            "more terms than events": fit.independent_terms > fit.events,
        }
        self.flags_ = tuple(filter(problems.get, problems))

    def _standard_residual(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return (np.log(times) - self._location(X)[:, None]) / self.scale_

    def _location(self, X: np.ndarray) -> np.ndarray:
        return np.clip(self.intercept_ + row_products(X, self.coef_, None), -_LARGEST_LOG_TIME, _LARGEST_LOG_TIME)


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

    _law = EXTREME_VALUE

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray]:
        """−β/σ, with its standard error."""
        return self.coef_ / -self.scale_, self._errors

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return exponentials(np.minimum(self._standard_residual(X, times), _LARGEST_LOG_HAZARD))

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

    _law = NORMAL

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return -special.log_ndtr(-self._standard_residual(X, times))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        w = self._standard_residual(X, np.array([[horizon]]))[:, 0]
        failed = np.exp(self._location(X) + self.scale_**2 / 2 + special.log_ndtr(w - self.scale_))
        return failed if horizon == np.inf else failed + horizon * special.ndtr(-w)
