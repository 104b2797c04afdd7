"""Finding the wanted columns in a table's header, and the header among a file's first rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from simstudy.errors import InputError, UnknownNameError

HEADER_WITHIN = 50  # lines


def name_key(name: Any) -> str:
    """Letter case, spaces and underscores do not tell names apart."""
    return "".join(str(name).replace("_", " ").split()).casefold()


def count_matches(cells: Iterable[Any], wanted: Sequence[str]) -> int:
    return len(set(map(name_key, wanted)) & set(map(name_key, cells)))


def positions(header: Sequence[Any], wanted: Sequence[str], keep_others: bool) -> list[int]:
    """Where each wanted column is, followed, if asked for, by every other column that has a name."""
    chosen: list[int] = []
    for name in wanted:
        found = [i for i, cell in enumerate(header) if cell == name]
        found = found or [i for i, cell in enumerate(header) if name_key(cell) == name_key(name)]
        if not found:
            raise UnknownNameError.among("column", name, filter(None, header))
        if len(found) > 1:
            raise InputError(f"The data have {len(found)} columns named '{name}'. Rename all but one.")
        if found[0] in chosen:
            raise InputError(f"The column '{name}' is given twice. Each column can have one role.")
        chosen += found
    others = [i for i, cell in enumerate(header) if cell != "" and i not in chosen]
    return chosen + others if keep_others else chosen


def select(table: pd.DataFrame, wanted: Sequence[str], keep_others: bool) -> pd.DataFrame:
    """The wanted columns of a table. A named index counts as a column."""
    levels = [name for name in table.index.names if name is not None and name not in table.columns]
    if levels:
        table = table.reset_index(levels).set_axis(table.index)
    if not table.index.is_unique or table.index.nlevels > 1:
        table = table.reset_index(drop=True)
    return table.iloc[:, positions(list(table.columns), wanted, keep_others)]
