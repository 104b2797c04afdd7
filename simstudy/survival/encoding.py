"""A DataFrame as a matrix: numbers stay as they are, and a category becomes indicators."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError

MAX_LEVELS = 50

Label = bool | int | float | str


@dataclass(frozen=True)
class Column:
    """A covariate. If it has `levels`, the first is the reference and each other is a term."""

    name: Label
    levels: tuple[Label, ...] | None = None

    @classmethod
    def learn(cls, cells: pd.Series) -> "Column":
        """Text and pandas categories are categories, even where their levels are numbers."""
        _refuse_missing(cells)
        if isinstance(cells.dtype, pd.CategoricalDtype):
            levels = cells.cat.remove_unused_categories().cat.categories.tolist()
        elif pd.api.types.is_numeric_dtype(cells) or all(isinstance(cell, Real) for cell in cells):
            return cls(cells.name)
        elif all(isinstance(cell, str) for cell in cells):
            levels = sorted(cells.unique())
        else:
            kinds = ", ".join(sorted({type(cell).__name__ for cell in cells}))
            raise InputError(f"Column '{cells.name}' must hold only numbers or only text, but holds: {kinds}.")
        if len(levels) > MAX_LEVELS:
            raise InputError(
                f"Column '{cells.name}' has {len(levels)} distinct values, such as '{levels[0]}': too many for "
                f"a category (at most {MAX_LEVELS}). Convert dates and amounts to plain numbers."
            )
        return cls(cells.name, tuple(levels))

    @property
    def terms(self) -> list[str]:
        if self.levels is None:
            return [str(self.name)]
        return [f"{self.name} = {level}" for level in self.levels[1:]]

    def encode(self, cells: pd.Series) -> np.ndarray:
        """A column for each term."""
        _refuse_missing(cells)
        if self.levels is None:
            return numbers(cells)[:, None]
        codes = pd.Index(self.levels).get_indexer(cells.astype(object))
        unseen = codes < 0
        if unseen.any():
            raise InputError(
                f"Column '{self.name}' has the level '{cells[unseen].iloc[0]}' in {place(cells, unseen)}, which "
                f"the fitted data did not have. Their levels: {', '.join(map(str, self.levels))}."
            )
        return 1.0 * (codes[:, None] == np.arange(1, len(self.levels)))


@dataclass(frozen=True)
class Encoding:
    """The covariates of a fit, in order."""

    columns: tuple[Column, ...]

    @classmethod
    def learn(cls, table: pd.DataFrame) -> "Encoding":
        if not table.columns.is_unique:
            raise InputError(f"X has two columns named '{table.columns[table.columns.duplicated()][0]}'.")
        return cls(tuple(Column.learn(table[name]) for name in table))

    @property
    def terms(self) -> list[str]:
        return [term for column in self.columns for term in column.terms]

    def encode(self, table: pd.DataFrame) -> np.ndarray:
        """Columns are matched by name, and any others are ignored."""
        missing = [column.name for column in self.columns if column.name not in table.columns]
        if missing:
            raise InputError(f"X lacks columns that the fit used: {missing}.")
        parts = [column.encode(table[column.name]) for column in self.columns]
        return np.hstack([np.empty((len(table), 0)), *parts])


def numbers(cells: pd.Series) -> np.ndarray:
    """A complete column that must hold finite numbers."""
    if not pd.api.types.is_numeric_dtype(cells):
        other = np.array([not isinstance(cell, Real) for cell in cells], bool)
        if other.any():
            raise InputError(
                f"Column '{cells.name}' must hold numbers, but {place(cells, other)} has '{cells[other].iloc[0]}'."
            )
    values = cells.to_numpy(float)
    if np.isinf(values).any():
        raise InputError(f"Column '{cells.name}' is infinite in {place(cells, np.isinf(values))}.")
    return values


def place(cells: pd.Series, where: Any) -> str:
    """The first row at which `where` is true, such as "line 12"."""
    return f"{cells.index.name or 'row'} {cells.index[np.argmax(where)]}"


def _refuse_missing(cells: pd.Series) -> None:
    missing = cells.isna().to_numpy()
    if missing.any():
        raise InputError(
            f"Column '{cells.name}' has missing values: {missing.sum()}, the first in {place(cells, missing)}."
        )
