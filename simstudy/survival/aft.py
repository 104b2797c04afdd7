"""Accelerated failure time models, ln T = intercept + x'β + σW, fitted by lifelines."""

import warnings
from contextlib import suppress
from typing import ClassVar

import numpy as np
from scipy import special

from simstudy.errors import InputError
from simstudy.survival.covariates import row_products, standardise
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import refuse_events_at_zero

_RIDGES = (0, 1, 30, 1000)  # where no maximum exists, the least penalty that gives a fit, which is flagged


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
        parameters, log_likelihood, self.converged_ = self._lifelines(
            Z[:, kept], time[followed] / unit, event[followed]
        )

        self.coef_ = np.zeros(X.shape[1])
        self.coef_[kept] = parameters[: len(kept)] / spread[kept]
        self.intercept_ = parameters[-2] + np.log(unit) - centre @ self.coef_
        self.scale_ = np.exp(self._sign * parameters[-1])
        self.log_likelihood_ = log_likelihood - event.sum() * np.log(unit)
        at_events = np.column_stack([np.ones(len(Z)), Z[:, kept]])[event[followed]]
        problems = {
            "no convergence": not self.converged_,
            "separation": np.linalg.matrix_rank(at_events) <= len(kept),
            "collinear terms": len(kept) < X.shape[1],
            "more terms than events": len(kept) > event.sum(),
        }
        self.flags_ = tuple(name for name, found in problems.items() if found)

    def _lifelines(self, Z: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple:
        import lifelines
        import pandas as pd
        from lifelines.exceptions import ConvergenceError

        names = [f"x{j}" for j in range(Z.shape[1])]
        data = pd.DataFrame(Z, columns=names).assign(time=time, event=event)
        for ridge in _RIDGES:
            with warnings.catch_warnings(), suppress(ConvergenceError):
                warnings.simplefilter("ignore")  # what lifelines warns of, `flags_` reports
                fit = getattr(lifelines, self._fitter)(penalizer=ridge)
                fit.fit(data, "time", "event", fit_options={"ftol": 1e-14})
                location = fit.params_[fit.params_.index[0][0]]
                parameters = np.r_[location[[*names, "Intercept"]], fit.params_.iloc[-1]]
                return parameters, fit.log_likelihood_, not ridge
        raise InputError(
            f"{type(self).__name__} cannot be fitted to {event.sum()} events with {len(names)} terms."
        )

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
