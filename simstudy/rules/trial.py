"""The data that a rule learns from, in a form that does not depend on how they were written down."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.rules.propensity import PropensityModel
from simstudy.sharing import shared
from simstudy.survival.covariates import as_matrix, as_numbers, standardise
from simstudy.survival.target import survival_target

Basis = Callable[[np.ndarray, np.ndarray], np.ndarray]


def interaction_basis(X: np.ndarray, a: np.ndarray) -> np.ndarray:
    """(X, A, XA)."""
    return np.concatenate([X, a[:, None], X * a[:, None]], axis=1)


@dataclass(frozen=True)
class Trial:
    """Rows in a canonical order. The arms are ±1, and `orientation * a` is +1 for the label that sorts second."""

    X: np.ndarray
    y: np.ndarray
    a: np.ndarray
    propensity: np.ndarray | None  # P(a = +1 | X), where known
    order: np.ndarray  # the caller's row numbers
    orientation: int

    @staticmethod
    def sorted(
        X: np.ndarray,
        time: np.ndarray,
        event: np.ndarray,
        a: np.ndarray,
        propensity: Any,
        orient: bool = True,
    ) -> "Trial":
        """With `orient`, the data and not their labels decide which arm is +1."""
        if propensity is not None:
            propensity = _check_propensity(propensity, len(a))
        orientation = _orientation(time, event, a) if orient else 1
        if orientation < 0 and propensity is not None:
            propensity = 1 - propensity
        a = orientation * a
        order = canonical_order(time, event, X, a, *([] if propensity is None else [propensity]))
        y = survival_target(time[order], event[order])
        trial = Trial(X[order], y, a[order], None if propensity is None else propensity[order], order, orientation)
        trial.X.flags.writeable = False  # a user's basis function is handed this
        return trial

    @cached_property
    def standardised(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Z = (X − centre) / spread, with centre and spread."""
        return standardise(self.X)

    def in_original_units(self, intercept: float, slopes: np.ndarray) -> tuple[float, list[float]]:
        """A score that is linear in Z and favours a = +1, as one that is linear in X and favours the second label."""
        _, centre, spread = self.standardised
        coef = self.orientation * slopes / spread
        return float(self.orientation * intercept - centre @ coef), coef.tolist()

    def treatment_chance(self) -> np.ndarray:
        """P(a = +1 | X), as given or else estimated."""
        return PropensityModel(self.X, self.a)(self.X) if self.propensity is None else self.propensity

    def design(self, basis: Basis | Any, name: str) -> np.ndarray:
        """A working model's terms: (Z, a, Za), a function of (X, a), or a matrix in the caller's row order."""
        if basis is None:
            return interaction_basis(self.standardised[0], self.a)
        if callable(basis):
            return as_matrix(basis(self.X, self.orientation * self.a), len(self.a), name)
        return as_matrix(basis, len(self.a), name)[self.order]


def _orientation(time: np.ndarray, event: np.ndarray, a: np.ndarray) -> int:
    """The sign of the larger arm or, if they are equal, of that with more events or else longer times."""
    lean = a.sum() or a @ event or a @ np.searchsorted(np.sort(time), time)
    return -1 if lean < 0 else 1


def canonical_order(time: np.ndarray, *tie_breakers: np.ndarray) -> np.ndarray:
    """Rows by time, and those that tie by their other values."""
    order = np.argsort(time)
    repeats = time[order[1:]] == time[order[:-1]]
    tied = np.append(repeats, False) | np.append(False, repeats)
    keys = np.column_stack([values[order[tied]] for values in (time, *tie_breakers)])
    order[tied] = order[tied][np.lexsort(keys.T[::-1])]
    return order


@shared
def assign_folds(rows: int, folds: int, seed: int) -> np.ndarray:
    """The fold of each canonically ordered row."""
    return np.random.default_rng(seed).permutation(rows) % folds


def _check_propensity(propensity: Any, rows: int) -> np.ndarray:
    values = as_numbers(propensity, "propensity")
    if values.shape not in ((), (rows,)):
        raise InputError(f"propensity must be one number, or one for each of the {rows} rows.")
    if values.min() <= 0 or values.max() >= 1:
        raise InputError(
            f"propensity must lie strictly between 0 and 1, but runs from {values.min():g} to {values.max():g}."
        )
    return np.full(rows, values)
