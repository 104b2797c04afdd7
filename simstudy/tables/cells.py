"""What the cells of a column mean: numbers, labels or missing values."""

import datetime
import re
import unicodedata
from collections.abc import Collection, Iterable
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError
from simstudy.survival.encoding import numbers, place
from simstudy.tables.options import Reading

_MISSING = ("na", "n/a", "n.a.", "nan", "<na>", "null", ".", "?", "#n/a", "#div/0!", "#value!", "\\n")
_DASHES = ("-", "–", "—", "−")
_GROUPED = r"[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+"
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_ROWS_NAMED = 20
_CELLS_EXAMINED = 5_000  # of each column, for the decimal mark

Cell = float | str | None


def tidy(table: pd.DataFrame, reading: Reading, dash_is_level: Collection[Any] = ()) -> pd.DataFrame:
    """Each column as numbers if all its cells are, and otherwise as labels. Missing cells become NaN."""
    cleaned = {
        name: _cleaned(table[name], reading.missing, name in dash_is_level)
        for name in table
        if not pd.api.types.is_numeric_dtype(table[name])
    }
    mark = reading.decimal or _decimal_mark(cleaned, table.attrs.get("separator"))
    columns = {name: _typed(cleaned[name], mark) if name in cleaned else table[name].astype(float) for name in table}
    tidied = pd.DataFrame(columns, table.index)
    tidied.attrs["decimal"] = mark
    return tidied


def _cleaned(column: pd.Series, missing: Iterable[str] | None, dash_is_level: bool) -> pd.Series:
    """Numbers, and text with plain spacing. A date becomes text in ISO form."""
    cells = column.astype(object)
    known = (str, Number, np.bool_, datetime.date, datetime.timedelta, datetime.time)
    present = cells.dropna()
    strange = [kind for kind in set(map(type, present)) if not issubclass(kind, known)]
    if strange:
        other = cells.notna() & cells.map(lambda cell: type(cell) in strange)
        kind = type(cells[other].iloc[0]).__name__
        raise InputError(f"Column '{column.name}' holds a {kind} in {place(cells, other)}, not a number or a label.")
    cleaned = {cell: _clean(cell) for cell in present.unique()}
    if missing is not None:
        markers = {marker.casefold() for marker in missing}
    elif dash_is_level or _dash_is_level(cleaned.values()):
        markers = set(_MISSING)
    else:
        markers = {*_MISSING, "-"}
    markers.add("")
    return cells.map({cell: None if str(new).casefold() in markers else new for cell, new in cleaned.items()})


def _clean(cell: Any) -> Cell:
    if isinstance(cell, Number | np.bool_):
        return float(cell)  # type: ignore[arg-type]
    text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
    return "-" if text in _DASHES else text


def _dash_is_level(cells: Iterable[Cell]) -> bool:
    """A dash means "negative" beside a label such as + or ++, and "no" beside a single other label."""
    others = {label_key(str(cell)) for cell in cells if str(cell).casefold() not in ("", "-", *_MISSING)}
    if any(map(is_number, others)):
        return False
    return len(others) == 1 or any("+" in label for label in others)


def parse_number(cell: float | str, mark: str) -> float:
    """The cell's value under a decimal mark, or NaN. Thousands may be grouped by the other mark or by spaces."""
    if not isinstance(cell, str):
        return cell
    whole, point, fraction = unicodedata.normalize("NFKC", cell).replace("−", "-").partition(mark)
    if re.fullmatch(_GROUPED.format("[ ',]" if mark == "." else "[ '.]"), whole):
        whole = re.sub("[ ',.]", "", whole)
    text = f"{whole}{'.' * bool(point)}{fraction}"
    return float(text) if "." not in whole and _NUMBER.fullmatch(text) else np.nan


def is_number(cell: str) -> bool:
    return any(not np.isnan(parse_number(cell, mark)) for mark in ".,")


def _decimal_mark(columns: dict[Any, pd.Series], separator: str | None) -> str:
    """The mark that some cell shows beyond doubt. A file whose only evidence is like 1,234 is refused."""
    shown = set()
    doubtful = []
    for name, column in columns.items():
        for cell in column.dropna().unique()[:_CELLS_EXAMINED]:
            if not isinstance(cell, str) or not ("." in cell or "," in cell):
                continue
            marks = {mark for mark in ".," if not np.isnan(parse_number(cell, mark))}
            if len(marks) == 1:
                shown |= marks
            elif marks and ("," in cell or separator == ";"):
                doubtful.append((name, cell))
    if doubtful and len(shown) != 1:
        name, cell = doubtful[0]
        raise InputError(
            f"In column '{name}', {cell} could be a decimal or a number of thousands. "
            "Give the decimal mark: --decimal . or --decimal ,"
        )
    return "," if shown == {","} else "."


def _typed(column: pd.Series, mark: str) -> pd.Series:
    parsed = {cell: parse_number(cell, mark) for cell in column.dropna().unique()}
    if not np.isnan(list(parsed.values())).any():
        return column.map(parsed).astype(float)
    column = labels(column)
    commonest_last = column.value_counts().sort_index().sort_values(kind="stable").index
    spellings = {label_key(cell): cell for cell in commonest_last}
    return column.map({cell: spellings[label_key(cell)] for cell in commonest_last}).astype(object)


def label_key(cell: str) -> str:
    """Letter case and a final full stop do not tell labels apart."""
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")


def labels(column: pd.Series) -> pd.Series:
    """A column as text, with whole numbers written without a point."""
    return column.map({cell: cell if isinstance(cell, str) else f"{cell:.12g}" for cell in column.dropna().unique()})


def levels(column: pd.Series) -> list[str]:
    """The distinct labels of a complete, tidy column, in numerical or alphabetical order."""
    distinct = sorted(column.unique(), key=lambda cell: cell.casefold() if isinstance(cell, str) else cell)
    return labels(pd.Series(distinct)).tolist()


def not_numbers(column: pd.Series) -> pd.Series:
    """Which cells of a complete column of labels are no number."""
    return column.map({cell: not is_number(cell) for cell in column.unique()})


def first_text(column: pd.Series) -> str:
    """Why a column of labels is not one of numbers."""
    text = not_numbers(column)
    if not text.any():
        return "it mixes decimal points and decimal commas"
    return f"{place(column, text)} has '{column[text].iloc[0]}'"


def require_numbers(column: pd.Series) -> np.ndarray:
    """A complete, tidy column that must hold finite numbers."""
    if column.dtype == object:
        raise InputError(f"Column '{column.name}' must hold numbers, but {first_text(column)}.")
    return numbers(column)


def missing_notes(table: pd.DataFrame, consequence: str) -> list[str]:
    """One note that names the rows with missing values, or none."""

    def rows(name: str) -> str:
        numbers = table.index[table[name].isna()]
        more = f" and {len(numbers) - _ROWS_NAMED} more" if len(numbers) > _ROWS_NAMED else ""
        unit = f"{table.index.name or 'row'}{'s' * (len(numbers) > 1)}"
        return f"{name} ({unit} {', '.join(map(str, numbers[:_ROWS_NAMED]))}{more})"

    incomplete = table.isna().any(axis=1).sum()
    if not incomplete:
        return []
    where = "; ".join(rows(name) for name in table if table[name].isna().any())
    return [f"{incomplete} of {len(table)} rows have missing values and {consequence}: {where}."]
