"""What every treatment rule offers."""

from abc import ABC, abstractmethod
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from simstudy.errors import InputError, check_choice
from simstudy.rules.trial import Trial, code_treatment
from simstudy.survival.covariates import CovariateMixin
from simstudy.survival.pseudo_outcomes import follow_up_horizon
from simstudy.survival.target import refuse_events_at_zero, unpack


class TreatmentRule(CovariateMixin, BaseEstimator, ABC):
    """Chooses between two arms so as to maximise E[g(min(T, horizon))].

    After `fit`, `classes_` holds the two labels, `horizon_` the horizon used (by default, the last time
    at which a fifth of subjects would still be followed), `flags_` any reason for doubt and
    `diagnostics_` the health of the censoring weights.
    """

    horizon: float | None

    def fit(
        self,
        X: Any,
        y: np.ndarray,
        treatment: Any,
        propensity: Any = None,
        survival_basis: Any = None,
        censoring_basis: Any = None,
    ) -> Self:
        """Learn from covariates (n × p), a `survival_target` and each row's arm, with any two labels.

        `propensity` is the probability of the label that sorts second, as one number or one a row. It is
        estimated if needed and not given. A basis holds a working model's terms: a matrix, or a function of
        the covariate matrix and the arms as ±1. The default is (X, A, XA).
        """
        self.check_settings()
        time, event = unpack(y)
        if getattr(self, "scale", None) == "log":
            refuse_events_at_zero(time, event, "on the log scale")
        self.check_rows(len(time))
        X = self._learn_columns(X, len(time))
        self.classes_, a = code_treatment(treatment, len(time))
        self.horizon_ = follow_up_horizon(time, event, self.horizon)
        self.flags_: tuple[str, ...] = ()
        self.diagnostics_: dict[str, float] = {}
        self._fit(Trial.sorted(X, time, event, a, propensity), survival_basis, censoring_basis)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A score that is positive where the rule chooses `classes_[1]`."""
        return self._decide(self._match_columns(X))

    def predict(self, X: Any) -> np.ndarray:
        """The recommended arm for each row, in the labels given to `fit`."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def check_settings(self) -> None:
        """Refuse a constructor option that cannot be used."""
        check_choice("scale", getattr(self, "scale", "log"), ("log", "identity"))
        folds = getattr(self, "folds", 2)
        if not isinstance(folds, Integral) or int(folds) < 2:
            raise InputError(f"folds must be a whole number of at least 2, not {folds!r}.")

    def check_rows(self, rows: int) -> None:
        """Refuse a sample that is too large for this rule."""

    @abstractmethod
    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> None: ...

    @abstractmethod
    def _decide(self, X: np.ndarray) -> np.ndarray: ...


def positive_grid(values: Any, name: str) -> np.ndarray:
    """One or more tuning values, ascending."""
    grid = np.sort(np.atleast_1d(values))
    if grid.dtype.kind not in "if" or not len(grid) or not (np.isfinite(grid) & (grid > 0)).all():
        raise InputError(f"{name} must be one or more positive numbers, not {values!r}.")
    return grid.astype(float)
