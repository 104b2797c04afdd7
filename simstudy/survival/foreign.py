"""Any lifelines or scikit-survival estimator, behind the interface of our own models."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import survival_target

_BLOCK_ROWS = 256


class ForeignModel(SurvivalModel):
    """Reads the estimator's survival curves at the fitted data's times, as step functions.

    An estimator with no curves, such as a survival SVM, offers only `predict_risk`.
    """

    def __init__(self, estimator: Any, names: Sequence[str] | None = None) -> None:
        self.estimator = estimator
        self.names = names

    @property
    def _is_lifelines(self) -> bool:
        return any(kind.__module__.startswith("lifelines") for kind in type(self.estimator).__mro__)

    @property
    def _is_univariate(self) -> bool:
        return hasattr(self.estimator, "survival_function_at_times")

    def _frame(self, X: np.ndarray) -> Any:
        import pandas as pd

        return pd.DataFrame(X, columns=self.names or [f"x{j + 1}" for j in range(X.shape[1])])

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        self.times_ = np.unique(time)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            if self._is_univariate:
                self.estimator.fit(time, event)
            elif self._is_lifelines:
                self.estimator.fit(self._frame(X).assign(time=time, event=event), "time", "event")
            else:
                self.estimator.fit(X, survival_target(time, event))
        self.flags_ = tuple(
            {"no convergence" for warning in caught if "Converg" in warning.category.__name__}
        )

    def _curves(self, X: np.ndarray) -> np.ndarray:
        """S for each row, at time 0 and then at each of `times_`."""
        if self._is_univariate:
            curves = np.tile(self.estimator.survival_function_at_times(self.times_), (len(X), 1))
        elif self._is_lifelines:
            frame = self.estimator.predict_survival_function(self._frame(X), times=self.times_)
            curves = frame.reindex(self.times_, method="ffill").fillna(1).to_numpy().T
        else:
            steps = self.estimator.predict_survival_function(X)
            curves = np.array(
                [np.r_[1, s.a * s.y + s.b][np.searchsorted(s.x, self.times_, "right")] for s in steps]
            )
        return np.column_stack([np.ones(len(X)), np.minimum.accumulate(np.clip(curves, 1e-300, 1), axis=1)])

    @property
    def has_curves(self) -> bool:
        return self._is_lifelines or hasattr(self.estimator, "predict_survival_function")

    def _blocks(self, X: np.ndarray) -> list[slice]:
        if not self.has_curves:
            raise InputError(
                f"{type(self.estimator).__name__} predicts no survival curves. Use measures: [r2_sph]."
            )
        return [slice(start, start + _BLOCK_ROWS) for start in range(0, len(X), _BLOCK_ROWS)]

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        horizon = self.unique_times_[-1] if horizon == np.inf else horizon
        widths = np.diff(np.minimum(np.r_[0, self.times_, horizon], horizon))
        return np.concatenate([self._curves(X[rows]) @ widths for rows in self._blocks(X)])

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        index = np.broadcast_to(np.searchsorted(self.times_, times, "right"), (len(X), times.shape[1]))
        return -np.log(
            np.vstack([np.take_along_axis(self._curves(X[rows]), index[rows], 1) for rows in self._blocks(X)])
        )

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        if self.has_curves:
            return super().predict_risk(X, horizon)
        sign = 1 if getattr(self.estimator, "_predict_risk_score", True) else -1
        return sign * self.estimator.predict(self._match_columns(X))

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray] | None:
        kind, p = type(self.estimator).__name__, self.n_features_in_
        if kind == "CoxPHFitter" and len(self.estimator.params_) == p:
            return self.estimator.params_.to_numpy(), self.estimator.standard_errors_.to_numpy()
        return (self.estimator.coef_, np.full(p, np.nan)) if kind == "CoxPHSurvivalAnalysis" else None
