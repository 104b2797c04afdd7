"""Whether a column is a number or a category, when it is used as a covariate."""

import pandas as pd

from simstudy.errors import InputError
from simstudy.tables import cells, dates


def is_category(column: pd.Series) -> bool:
    """A column with labels for only some of its numbers, such as 99 = "unknown", is not one."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return False
    return len({isinstance(level, str) for level in column.cat.categories}) == 1


def covariate_column(column: pd.Series, declared_category: bool) -> pd.Series:
    """A complete, tidy column as numbers or as a pandas category."""
    if column.dtype != object and not declared_category:
        return column
    levels = cells.levels(column)
    if not declared_category:
        text = cells.not_numbers(column)
        if text.mean() < 0.5 and column[~text].nunique() > 1:
            raise InputError(
                f"Column '{column.name}' is mostly numbers, but {cells.first_text(column)}. "
                f"Correct it, leave it empty, or add --categorical {column.name}."
            )
        if all(map(dates.is_date, levels)):
            raise InputError(f"Column '{column.name}' holds dates. Convert them to numbers, such as days or years.")
    if len(levels) > len(column) // 2:
        raise InputError(
            f"Column '{column.name}' has {len(levels)} distinct values, such as '{levels[0]}': too many for a "
            f"category of {len(column)} rows. Convert dates and amounts to plain numbers."
        )
    return cells.labels(column).astype(pd.CategoricalDtype(levels))
