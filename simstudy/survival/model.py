"""What every survival model offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from simstudy.errors import InputError
from simstudy.exponential import exponentials
from simstudy.survival.concordance import concordance
from simstudy.survival.covariates import CovariateMixin, as_numbers
from simstudy.survival.horizon import check_horizon, default_horizon
from simstudy.survival.target import unpack


class SurvivalModel(CovariateMixin, BaseEstimator, ABC):
    """A regression model for right-censored times, with the conventions of scikit-survival.

    Attributes
    ----------
    flags_ : tuple of str
        Any reasons to doubt the fit, such as "separation".
    horizon_ : float
        The default horizon: the last time to which a fifth of the fitted subjects would still be followed.
    unique_times_ : array
        The distinct times in the fitted data.
    """

    flags_: tuple[str, ...] = ()

    def fit(self, X: Any, y: np.ndarray) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array or DataFrame, n × p
            Covariates. A DataFrame's text and category columns become indicators of each level but the first.
        y : structured array
            From `survival_target`, or in scikit-survival's form.
        """
        self.check_settings()
        time, event = unpack(y)
        return self._fit_checked(self._learn_columns(X, len(time)), time, event)

    def _fit_checked(self, X: np.ndarray, time: np.ndarray, event: np.ndarray, **groups: Any) -> Self:
        """The rest of `fit`, for data that have been through `as_matrix` and `unpack`."""
        self._fit(X, time, event, **groups)
        self._outcome = (time, event)
        self.__dict__.pop("unique_times_", None)
        self.__dict__.pop("horizon_", None)
        return self

    @cached_property
    def unique_times_(self) -> np.ndarray:
        return np.unique(self._outcome[0])

    @cached_property
    def horizon_(self) -> float:
        return default_horizon(*self._outcome)

    def check_settings(self) -> None:
        """Refuse a constructor option that cannot be used."""

    def predict(self, X: Any) -> np.ndarray:
        """A risk score for each row, which is higher for those expected to fail sooner."""
        return self.predict_risk(X)

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """The risk score: minus the mean survival time up to the horizon."""
        return -self.predict_mean(X, horizon)

    def predict_mean(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """E[min(T, horizon) | x] for each row. The default horizon is `horizon_`."""
        X = self._match_columns(X)
        return self._mean(X, self.horizon_ if horizon is None else check_horizon(horizon))

    def predict_survival(self, X: Any, times: ArrayLike) -> np.ndarray:
        """S(t | x), with a row for each row of X and a column for each time."""
        return exponentials(-self._cumulative_hazard(self._match_columns(X), _as_times(times)[None, :]))

    def predict_survival_function(self, X: Any, return_array: bool = False) -> np.ndarray:
        """Each row's survival curve as a function of time or, with `return_array`, its values at `unique_times_`."""
        if return_array:
            return self.predict_survival(X, self.unique_times_)
        return np.array([SurvivalCurve(self, row) for row in self._match_columns(X)], object)

    def predict_cumulative_hazard(self, X: Any, time: ArrayLike) -> np.ndarray:
        """−ln S(t_i | x_i), with one time for each row."""
        return self._cumulative_hazard(self._match_columns(X), _as_times(time)[:, None])[:, 0]

    def score(self, X: Any, y: np.ndarray) -> float:
        """Harrell's concordance of `predict(X)` with the outcomes y."""
        time, event = unpack(y)
        risk = self.predict(X)
        if len(risk) != len(time):
            raise InputError(f"X has {len(risk)} rows, but the outcome has {len(time)}.")
        return concordance(time, event, risk)

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Each term's log hazard ratio and its standard error, if the model estimates them."""
        return None

    @abstractmethod
    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None: ...

    @abstractmethod
    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray: ...

    @abstractmethod
    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        """H(t | x) for times of shape (1, k), shared by all rows, or (n, 1)."""


def fit_checked(model: SurvivalModel, X: np.ndarray, time: np.ndarray, event: np.ndarray, **groups: Any) -> None:
    """Fit a new model to data that are checked already, as they are when several models share them."""
    model._fit_checked(model._learn_matrix(X), time, event, **groups)


@dataclass(frozen=True, eq=False)
class SurvivalCurve:
    """One subject's S(t). Call it with any times; `x` and `y` hold its points at the fitted data's times."""

    model: SurvivalModel
    covariates: np.ndarray

    def __call__(self, times: ArrayLike) -> Any:
        hazard = self.model._cumulative_hazard(self.covariates[None, :], _as_times(times)[None, :])
        return np.exp(-hazard).reshape(np.shape(times))[()]

    @property
    def x(self) -> np.ndarray:
        return self.model.unique_times_

    @property
    def y(self) -> np.ndarray:
        return self(self.x)


def _as_times(times: ArrayLike) -> np.ndarray:
    times = as_numbers(times, "times").ravel()
    if (times < 0).any():
        raise InputError("times has negative values.")
    return times
