"""What every survival model offers."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from simstudy.errors import InputError
from simstudy.survival.covariates import CovariateMixin, as_numbers
from simstudy.survival.target import check_horizon, unpack


class SurvivalModel(CovariateMixin, BaseEstimator, ABC):
    """A regression model for right-censored times. After `fit`, `flags_` names any reason for doubt."""

    flags_: tuple[str, ...] = ()

    def fit(self, X: Any, y: np.ndarray) -> Self:
        """Fit to covariates (n × p) and a `survival_target`."""
        self.check_settings()
        time, event = unpack(y)
        self._fit(self._learn_columns(X, len(time)), time, event)
        self.last_time_ = float(time.max())
        return self

    def check_settings(self) -> None:
        """Refuse a constructor option that cannot be used."""

    def predict_mean(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """E[min(T, horizon) | x]. The default horizon is the largest time in the fitted data."""
        X = self._match_columns(X)
        return self._mean(X, check_horizon(horizon, self.last_time_))

    def predict(self, X: Any) -> np.ndarray:
        """The mean at the default horizon."""
        return self.predict_mean(X)

    def predict_survival(self, X: Any, times: ArrayLike) -> np.ndarray:
        """S(t | x), with a row for each row of X and a column for each time."""
        return np.exp(-self._cumulative_hazard(self._match_columns(X), _as_times(times)[None, :]))

    def predict_cumulative_hazard(self, X: Any, time: ArrayLike) -> np.ndarray:
        """−ln S(t_i | x_i), with one time for each row."""
        return self._cumulative_hazard(self._match_columns(X), _as_times(time)[:, None])[:, 0]

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """A score that is higher for rows that fail sooner: by default, minus the restricted mean."""
        return -self.predict_mean(X, horizon)

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each column's log hazard ratio and its standard error, if the model estimates them."""
        return None

    @abstractmethod
    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None: ...

    @abstractmethod
    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray: ...

    @abstractmethod
    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        """H(t | x) for times of shape (1, k), shared by all rows, or (n, 1)."""


def _as_times(times: ArrayLike) -> np.ndarray:
    times = as_numbers(times, "times").ravel()
    if (times < 0).any():
        raise InputError("times has negative values.")
    return times
