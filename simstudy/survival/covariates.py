"""Checking and standardising covariates."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.survival.encoding import Encoding

_EXPONENT = 0x7FF << 52  # all ones in NaN and infinity


def as_numbers(values: Any, name: str) -> np.ndarray:
    """Finite floats, or an error that says where they are not."""
    try:
        numbers = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must hold numbers, with no missing values ({error}). For categories, use a DataFrame."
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
    """Holds the covariates of a prediction to those of the fit. `terms_` names the columns of their matrix."""

    def _learn_columns(self, X: Any, rows: int) -> np.ndarray:
        vars(self).pop("feature_names_in_", None)
        X = X.to_frame() if isinstance(X, pd.Series) else X
        self.encoding_ = Encoding.learn(X) if isinstance(X, pd.DataFrame) else None
        if self.encoding_ is None:
            matrix = as_matrix(X, rows)
            self.n_features_in_ = matrix.shape[1]
            return matrix
        self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        self.n_features_in_ = X.shape[1]
        return as_matrix(self.encoding_.encode(X), rows)

    @property
    def terms_(self) -> list[str]:
        if self.encoding_ is None:
            return [f"x{j + 1}" for j in range(self.n_features_in_)]
        return self.encoding_.terms

    def _match_columns(self, X: Any) -> np.ndarray:
        self._check_fitted()
        X = X.to_frame() if isinstance(X, pd.Series) else X
        if self.encoding_ is not None and isinstance(X, pd.DataFrame):
            return as_matrix(self.encoding_.encode(X))
        if self.encoding_ is not None and any(column.levels for column in self.encoding_.columns):
            raise InputError("The fit had categories, so X must be a DataFrame with the same columns.")
        matrix = as_matrix(X)
        if matrix.shape[1] != self.n_features_in_:
            raise InputError(f"X has {matrix.shape[1]} columns, but the fit had {self.n_features_in_}.")
        return matrix

    def _check_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"Call {type(self).__name__}.fit first.")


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
