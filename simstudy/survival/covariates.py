"""Checking and standardising covariates."""

from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError

_EXPONENT = 0x7FF << 52  # all ones in NaN and infinity


def as_numbers(values: Any, name: str) -> np.ndarray:
    """Finite floats, or an error that says where they are not."""
    try:
        numbers = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must hold numbers, with no missing values ({error}). Code categories as 0/1 columns."
        ) from None
    if not _all_finite(numbers.reshape(-1).view(np.int64)):
        bad = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))
        place = f"row {bad[0, 0]}"
        if numbers.ndim == 2:
            place += f", column {getattr(values, 'columns', range(numbers.shape[1]))[bad[0, 1]]!r}"
        raise InputError(f"{name} has missing (NaN) or infinite values: {len(bad)}, the first in {place}.")
    return numbers


@kernel
def _all_finite(bits: np.ndarray) -> bool:
    largest = 0
    for i in range(len(bits)):
        largest = max(largest, bits[i] & _EXPONENT)
    return largest < _EXPONENT


def as_matrix(X: Any, rows: int | None = None, name: str = "X") -> np.ndarray:
    matrix = as_numbers(X, name)
    if matrix.ndim == 1:
        matrix = matrix[:, None]
    if matrix.ndim != 2:
        raise InputError(f"{name} must have rows and columns; got shape {matrix.shape}.")
    if rows is not None and len(matrix) != rows:
        raise InputError(f"{name} has {len(matrix)} rows, but the outcome has {rows}.")
    return matrix


class CovariateMixin:
    """Holds the covariates of a prediction to those of the fit."""

    def _learn_columns(self, X: Any, rows: int) -> np.ndarray:
        matrix = as_matrix(X, rows)
        self.n_features_in_ = matrix.shape[1]
        vars(self).pop("feature_names_in_", None)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        return matrix

    def _match_columns(self, X: Any) -> np.ndarray:
        if not hasattr(self, "n_features_in_"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"Call {type(self).__name__}.fit first.")
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            names = list(self.feature_names_in_)
            if missing := [name for name in names if name not in X.columns]:
                raise InputError(f"X lacks columns that the fit used: {missing}.")
            X = X if list(X.columns) == names else X[names]
        matrix = as_matrix(X)
        if matrix.shape[1] != self.n_features_in_:
            raise InputError(f"X has {matrix.shape[1]} columns, but the fit had {self.n_features_in_}.")
        return matrix


def standardise(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Z = (X − centre) / spread, with centre and spread. A constant column becomes exactly zero."""
    return _standardise(np.array(X, order="C"))


@kernel
def _standardise(Z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n, p = Z.shape
    centre, spread = np.zeros(p), np.zeros(p)
    for i in range(n):
        for j in range(p):
            centre[j] += Z[i, j] / n
    for i in range(n):
        for j in range(p):
            Z[i, j] -= centre[j]
            spread[j] += Z[i, j] ** 2 / n
    spread = np.sqrt(spread)
    varies = spread > 1e-10 * np.abs(centre)
    spread = np.where(varies, spread, 1.0)
    factor = varies / spread
    for i in range(n):
        for j in range(p):
            Z[i, j] *= factor[j]
    return Z, centre, spread


def row_products(X: np.ndarray, coef: np.ndarray) -> np.ndarray:
    """X @ coef, equal for equal rows. BLAS rounds by position, which would break ties between risks."""
    return np.einsum("ij,j->i", X, coef)
