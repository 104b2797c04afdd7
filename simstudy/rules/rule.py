"""What every treatment rule offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from simstudy.errors import InputError, check_choice
from simstudy.rules.trial import Trial
from simstudy.rules.value import arm_scores
from simstudy.sharing import shared
from simstudy.survival.covariates import CovariateMixin, as_matrix, as_numbers
from simstudy.survival.groups import code_treatment
from simstudy.survival.horizon import finite_horizon
from simstudy.survival.target import arms_of, refuse_events_at_zero, unpack

Contrast = Callable[[np.ndarray], np.ndarray]


class TreatmentRule(CovariateMixin, BaseEstimator, ABC):
    """Chooses between two arms so as to maximise E[g(min(T, horizon))].

    Attributes
    ----------
    classes_ : array
        The two arms' labels, sorted.
    horizon_ : float
        By default, the last time to which a fifth of each arm would still be followed.
    flags_ : tuple of str
        Any reasons to doubt the fit.
    diagnostics_ : dict
        The mean, effective size and number at the floor of the censoring weights.
    """

    horizon: float | None
    scale: str = "log"
    standardise: bool = True
    decides_by_basis: ClassVar[bool] = False

    # With scikit-learn's metadata routing on, each fold gets its own rows of these.
    __metadata_request__fit: ClassVar = {"treatment": True, "propensity": True}
    __metadata_request__score: ClassVar = {"treatment": True, "propensity": True}

    def fit(
        self,
        X: Any,
        y: np.ndarray,
        treatment: Any = None,
        propensity: Any = None,
        survival_basis: Any = None,
        censoring_basis: Any = None,
    ) -> Self:
        """Learn the rule.

        Parameters
        ----------
        X : array or DataFrame, n × p
            Covariates. A DataFrame's text and category columns become indicators of each level but the first.
        y : structured array
            From `survival_target`.
        treatment : array
            Each row's arm, with any two labels. It may be left out if y carries it.
        propensity : float or array, optional
            The probability of the label that sorts second. It is estimated if needed and not given.
        survival_basis, censoring_basis : array or function, optional
            A working model's terms: a matrix, or a function of the covariate matrix and the arms as ±1.
            The default is the covariates, the arm and their products.
        """
        self.check_settings()
        time, event = unpack(y)
        if vars(self).get("scale") == "log":
            refuse_events_at_zero(time, event, "on the log scale")
        self.check_rows(len(time))
        X = self._learn_columns(X, len(time))
        arms = _treatment(y, treatment)
        propensity = None if propensity is None else as_numbers(propensity, "propensity")
        classes, self.horizon_, trial = _prepared(X, y, arms, propensity, self.horizon, self.standardise)
        self.classes_ = classes.copy()
        self.flags_: tuple[str, ...] = ()
        self.diagnostics_: dict[str, float] = {}
        self.contrast_ = self._fit(trial, survival_basis, censoring_basis)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """A score for each row that is positive where the rule chooses `classes_[1]`."""
        X = self._match_columns(X)
        return self.contrast_(X)

    def predict(self, X: Any) -> np.ndarray:
        """The recommended arm for each row, in the labels given to `fit`."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def score(self, X: Any, y: np.ndarray, treatment: Any = None, propensity: Any = None) -> float:
        """A doubly robust estimate of the rule's value on these rows. The arguments are those of `fit`."""
        time, event = unpack(y)
        X = as_matrix(self._match_columns(X), len(time))
        labels, a = code_treatment(_treatment(y, treatment), len(time))
        if labels.tolist() != self.classes_.tolist():
            raise InputError(f"The arms are {labels.tolist()}, but those of the fit were {self.classes_.tolist()}.")
        trial = Trial.sorted(X, time, event, a, propensity, orient=False)
        everyone = np.ones(len(time), bool)
        first, second = arm_scores(trial, everyone, everyone, self.horizon_, self.scale).scores
        return float(np.mean(first + (second - first) * (self.contrast_(trial.X) > 0)))

    def check_settings(self) -> None:
        """Refuse a constructor option that cannot be used."""
        check_choice("scale", self.scale, ("log", "identity"))
        folds = getattr(self, "folds", 2)
        if not isinstance(folds, Integral) or int(folds) < 2:
            raise InputError(f"folds must be a whole number of at least 2, not {folds!r}.")

    def check_rows(self, rows: int) -> None:
        """Refuse a sample that is too large for this rule."""

    @abstractmethod
    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> Contrast: ...


@shared
def _prepared(
    X: np.ndarray, y: np.ndarray, arms: np.ndarray, propensity: Any, horizon: float | None, orient: bool
) -> tuple[np.ndarray, float, Trial]:
    """The arms' labels, the horizon and the trial."""
    time, event = unpack(y)
    classes, a = code_treatment(arms, len(time))
    return classes, finite_horizon(horizon, time, event, a), Trial.sorted(X, time, event, a, propensity, orient)


def _treatment(y: np.ndarray, treatment: Any) -> np.ndarray:
    treatment = arms_of(y) if treatment is None else treatment
    if treatment is None:
        raise InputError(
            "A rule needs each row's arm. Pass treatment=, or for cross-validation put it in the outcome: "
            "y = survival_target(time, event, treatment)."
        )
    return np.asarray(treatment)


def positive_grid(values: Any, name: str) -> np.ndarray:
    """One or more tuning values, ascending."""
    grid = np.array(values, ndmin=1)
    if grid.dtype.kind not in "if" or grid.ndim > 1 or not len(grid) or not all(0 < x < np.inf for x in grid.tolist()):
        raise InputError(f"{name} must be one or more positive numbers, not {values!r}.")
    return np.array(sorted(grid.tolist()), float)
