"""Any lifelines or scikit-survival estimator, behind the interface of our own models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import survival_target

_BLOCK_ROWS = 2048
_BLOCK_ENTRIES = 2**22


class ForeignModel(SurvivalModel):
    """Reads the estimator's survival curves at the fitted data's times, as step functions.

    It may be wrapped in pipelines and searches. One with no curves, such as a survival SVM, offers only risks.
    """

    def __init__(self, estimator: Any, names: Sequence[str] | None = None) -> None:
        self.estimator = estimator
        self.names = names

    @property
    def _lineage(self) -> set[str]:
        """The names of the innermost estimator's classes, and of their packages."""
        kinds = type(_innermost(self.estimator)).__mro__
        return {name for kind in kinds for name in (kind.__name__, kind.__module__.partition(".")[0])}

    @property
    def has_curves(self) -> bool:
        """Some of scikit-survival's estimators have the method, but only answer under certain settings."""
        inner = _innermost(self.estimator)
        if "lifelines" in self._lineage:
            return True
        refuses = getattr(inner, "low_memory", False) or getattr(inner, "loss", "coxph") != "coxph"
        return hasattr(inner, "predict_survival_function") and not refuses

    @property
    def has_hazard_ratios(self) -> bool:
        is_cox = bool(self._lineage & {"CoxPHFitter", "CoxPHSurvivalAnalysis"})
        return is_cox and _innermost(self.estimator) is self.estimator

    def _frame(self, X: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame(X, columns=self.names or [f"x{j + 1}" for j in range(X.shape[1])])
        # In lifelines, an accelerated failure time model's intercept is a setting. Some other models have none.
        is_parametric = "ParametricRegressionFitter" in self._lineage
        if is_parametric and "ParametericAFTRegressionFitter" not in self._lineage and not self.estimator.fit_intercept:
            frame["Intercept"] = 1.0
        return frame

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        if "UnivariateFitter" in self._lineage:
            self.estimator.fit(time.copy(), event.copy())
        elif "CRCSplineFitter" in self._lineage:  # which must be told that its baseline has no covariates
            frame = self._frame(X)
            baseline = {f"gamma{knot}_": "1" for knot in range(self.estimator.n_baseline_knots)}
            regressors = {"beta_": list(frame), **baseline}
            self.estimator.fit(frame.assign(time=time, event=event), "time", "event", regressors=regressors)
        elif "lifelines" in self._lineage:
            self.estimator.fit(self._frame(X).assign(time=time, event=event), "time", "event")
        else:
            if hasattr(_innermost(self.estimator), "fit_baseline_model"):
                _innermost(self.estimator).fit_baseline_model = True
            self.estimator.fit(self._input(X), survival_target(time, event))

    def _input(self, X: np.ndarray) -> Any:
        """A wrapper gets a DataFrame, so that its steps can choose columns by name."""
        return X if _innermost(self.estimator) is self.estimator else self._frame(X)

    def _curves(self, X: np.ndarray) -> np.ndarray:
        """S for each row, at time 0 and then at each of `unique_times_`."""
        times = self.unique_times_
        if "NelsonAalenFitter" in self._lineage:
            curves = np.tile(np.exp(-self.estimator.cumulative_hazard_at_times(times)), (len(X), 1))
        elif "UnivariateFitter" in self._lineage:
            curves = np.tile(self.estimator.survival_function_at_times(times), (len(X), 1))
        elif "lifelines" in self._lineage:
            # Stratified curves come grouped by stratum, so they are put back in the rows' order.
            frame = self.estimator.predict_survival_function(self._frame(X), times=times)[list(range(len(X)))]
            curves = frame.reindex(times, method="ffill").fillna(1).to_numpy().T
        else:
            steps = _survival_functions(self.estimator, self._input(X))
            curves = np.array([np.r_[1, s.a * s.y + s.b][np.searchsorted(s.x, times, "right")] for s in steps])
        return np.column_stack([np.ones(len(X)), np.minimum.accumulate(np.clip(curves, 1e-300, 1), axis=1)])

    def _blocks(self, X: np.ndarray) -> list[slice]:
        if not self.has_curves:
            name = type(_innermost(self.estimator)).__name__
            raise InputError(f"{name} predicts no survival curves. Use measures: [r2_sph, c_index].")
        size = min(_BLOCK_ROWS, 1 + _BLOCK_ENTRIES // len(self.unique_times_))
        return [slice(start, start + size) for start in range(0, len(X), size)]

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        horizon = self.unique_times_[-1] if horizon == np.inf else horizon
        widths = np.diff(np.minimum(np.r_[0, self.unique_times_, horizon], horizon))
        return np.concatenate([np.einsum("ij,j->i", self._curves(X[rows]), widths) for rows in self._blocks(X)])

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        index = np.broadcast_to(np.searchsorted(self.unique_times_, times, "right"), (len(X), times.shape[1]))
        parts = [np.take_along_axis(self._curves(X[rows]), index[rows], 1) for rows in self._blocks(X)]
        return -np.log(np.vstack(parts))

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        if self.has_curves:
            return super().predict_risk(X, horizon)
        sign = 1 if getattr(_innermost(self.estimator), "_predict_risk_score", True) else -1
        return sign * self.estimator.predict(self._input(self._match_columns(X)))

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray] | None:
        """NaN for a term that the estimator leaves out, as lifelines does its strata."""
        if not self.has_hazard_ratios:
            return None
        if "lifelines" not in self._lineage:
            return self.estimator.coef_, np.full(self.n_features_in_, np.nan)
        names = self._frame(np.empty((0, self.n_features_in_))).columns
        coef = self.estimator.params_.reindex(names)
        errors = self.estimator.standard_errors_.reindex(names)
        return coef.to_numpy(), errors.to_numpy()


def _innermost(estimator: Any) -> Any:
    """The estimator inside any pipelines and searches: the fitted one, if there is one."""
    if hasattr(estimator, "steps"):
        return _innermost(estimator.steps[-1][1])
    if hasattr(estimator, "refit"):
        return _innermost(getattr(estimator, "best_estimator_", estimator.estimator))
    return estimator


def _survival_functions(estimator: Any, X: Any) -> Any:
    if hasattr(estimator, "steps"):
        return _survival_functions(estimator[-1], estimator[:-1].transform(X) if len(estimator) > 1 else X)
    if hasattr(estimator, "refit"):
        return _survival_functions(estimator.best_estimator_, X)
    return estimator.predict_survival_function(X)
