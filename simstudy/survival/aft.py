"""Accelerated failure time models, ln T = intercept + x'β + σW, fitted by lifelines."""

import warnings
from typing import ClassVar

import numpy as np
from scipy import special

from simstudy.errors import InputError
from simstudy.survival.covariates import row_products, standardise
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import refuse_events_at_zero


class _AFT(SurvivalModel):
    _fitter: ClassVar[str]
    _sign: ClassVar[int]  # lifelines' last parameter is ±ln σ

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        refuse_events_at_zero(time, event, "in an accelerated failure time model")
        followed = time > 0
        Z, centre, spread = standardise(X[followed])
        unit = np.exp(np.log(time[followed]).mean())
        # lifelines cannot fit aliased columns: those whose diagonal in the QR factor vanishes.
        diagonal = np.abs(np.diag(np.linalg.qr(Z, mode="r")))
        kept = np.flatnonzero(diagonal > 1e-7 * np.sqrt(len(Z)))
        parameters, log_likelihood, flags = self._lifelines(
            Z[:, kept], time[followed] / unit, event[followed]
        )

        self.coef_ = np.zeros(X.shape[1])
        self.coef_[kept] = parameters[: len(kept)] / spread[kept]
        self.intercept_ = parameters[-2] + np.log(unit) - centre @ self.coef_
        self.scale_ = np.exp(self._sign * parameters[-1])
        self.log_likelihood_ = log_likelihood - event.sum() * np.log(unit)
        self.converged_ = not flags
        problems = {
            "collinear terms": len(kept) < X.shape[1],
            "more terms than events": len(kept) > event.sum(),
        }
        self.flags_ = flags + tuple(name for name, found in problems.items() if found)

    def _lifelines(self, Z: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple:
        import lifelines
        import pandas as pd
        from lifelines.exceptions import ConvergenceError, ConvergenceWarning

        names = [f"x{j}" for j in range(Z.shape[1])]
        data = pd.DataFrame(Z, columns=names).assign(time=time, event=event)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                fit = getattr(lifelines, self._fitter)().fit(
                    data, "time", "event", fit_options={"ftol": 1e-14}
                )
            except ConvergenceError:
                raise InputError(
                    f"{type(self).__name__} has no maximum likelihood estimate on these data "
                    f"({event.sum()} events, {len(names)} terms). Use fewer terms."
                ) from None
        location = fit.params_[fit.params_.index[0][0]]
        doubtful = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
        parameters = np.r_[location[[*names, "Intercept"]], fit.params_.iloc[-1]]
        return parameters, fit.log_likelihood_, ("separation or no convergence",) if doubtful else ()

    def _standard_residual(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return (np.log(times) - self._location(X)[:, None]) / self.scale_

    def _location(self, X: np.ndarray) -> np.ndarray:
        return np.clip(self.intercept_ + row_products(X, self.coef_), -500, 500)


class WeibullAFT(_AFT):
    """W is the minimum extreme value law. A fit has `intercept_`, `coef_`, `scale_` and `log_likelihood_`."""

    _fitter, _sign = "WeibullAFTFitter", -1

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(self._standard_residual(X, times), 700))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        hazard = self._cumulative_hazard(X, np.array([[horizon]]))[:, 0]
        whole = np.exp(self._location(X) + special.gammaln(1 + self.scale_))
        return np.where(hazard < 1e-16, horizon, whole * special.gammainc(self.scale_, hazard))


class LogNormalAFT(_AFT):
    """W is standard normal. A fit has `intercept_`, `coef_`, `scale_` and `log_likelihood_`."""

    _fitter, _sign = "LogNormalAFTFitter", 1

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        return -special.log_ndtr(-self._standard_residual(X, times))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        w = self._standard_residual(X, np.array([[horizon]]))[:, 0]
        failed = np.exp(self._location(X) + self.scale_**2 / 2 + special.log_ndtr(w - self.scale_))
        return failed if horizon == np.inf else failed + horizon * special.ndtr(-w)
