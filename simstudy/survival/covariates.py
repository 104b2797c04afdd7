"""Checking and standardising covariates."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.loops import dot, largest_size, total
from simstudy.survival.encoding import Encoding


def as_numbers(values: Any, name: str) -> np.ndarray:
    """Finite floats, or an error that says where they are not."""
    try:
        numbers = np.asarray(values, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} must hold numbers, with no missing values ({error}). For categories, use a DataFrame."
        ) from None
    if not _all_finite(numbers.ravel()):
        bad = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))
        place = f"row {bad[0, 0]}"
        if numbers.ndim == 2:
            place += f", column {getattr(values, 'columns', range(numbers.shape[1]))[bad[0, 1]]!r}"
        raise InputError(f"{name} has missing (NaN) or infinite values: {len(bad)}, the first in {place}.")
    return numbers


@kernel
def _all_finite(numbers: np.ndarray) -> bool:
    return largest_size(numbers) < np.inf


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
        if not isinstance(X, pd.DataFrame):
            return self._learn_matrix(as_matrix(X, rows))
        self.encoding_: Encoding | None = Encoding.learn(X)
        self.feature_names_in_ = np.asarray(X.columns, dtype=object)
        self.n_features_in_ = X.shape[1]
        return as_matrix(self.encoding_.encode(X), rows)

    def _learn_matrix(self, matrix: np.ndarray) -> np.ndarray:
        self.encoding_ = None
        self.n_features_in_ = matrix.shape[1]
        return matrix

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
    columns, centre, spread = standardised_columns(np.ascontiguousarray(X))
    return columns.T.copy(), centre, spread


@kernel
def standardised_columns(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As `standardise`, with Z transposed."""
    n, p = X.shape
    columns = np.empty((p, n))
    centre = np.empty(p)
    spread = np.empty(p)
    for i in range(n):
        for j in range(p):
            columns[j, i] = X[i, j]
    for j in range(p):
        column = columns[j]
        mean = total(column) / n
        for i in range(n):
            column[i] -= mean
        deviation = np.sqrt(dot(column, column) / n)
        varies = deviation > 1e-10 * abs(mean)
        factor = 1 / deviation if varies else 0.0
        for i in range(n):
            column[i] *= factor
        centre[j] = mean
        spread[j] = deviation if varies else 1.0
    return columns, centre, spread


@kernel
def row_products(X: np.ndarray, coef: np.ndarray, centre: np.ndarray | None) -> np.ndarray:
    """(X − centre) @ coef, equal for equal rows. BLAS rounds by position, which would break ties between risks."""
    products = np.empty(len(X))
    for i in range(len(X)):
        product = 0.0
        for j in range(len(coef)):
            product += (X[i, j] if centre is None else X[i, j] - centre[j]) * coef[j]
        products[i] = product
    return products
