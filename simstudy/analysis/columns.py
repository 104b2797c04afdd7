"""What a column's cells mean: numbers, categories, event statuses or missing values."""

import re
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError, check_choice

MAX_LEVELS = 50
_MISSING = {
    "",
    "na",
    "n/a",
    "n.a.",
    "nan",
    "<na>",
    "null",
    ".",
    "-",
    "–",
    "—",
    "?",
    "#n/a",
    "#div/0!",
    "#value!",
    "\\n",
}
_EVENT_WORDS = {"true", "t", "yes", "y", "dead", "died", "death", "deceased", "event"}
_CENSORED_WORDS = {"false", "f", "no", "n", "alive", "living", "censored"}
_GROUPED = r"[-+]?[1-9]\d{{0,2}}({0}\d{{3}})+"


def tidy(table: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
    """Each column as numbers if all its cells are, and otherwise as labels. Missing cells become NaN."""
    columns = {name: _text(table[name]) for name in table if not pd.api.types.is_numeric_dtype(table[name])}
    mark = decimal or _decimal_mark(columns, table.attrs.get("separator"))
    return pd.DataFrame(
        {
            name: _typed(columns[name], mark) if name in columns else table[name].astype(float)
            for name in table
        }
    )


def _text(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "mM":
        raise InputError(
            f"Column '{column.name}' holds dates or durations. Convert them to numbers, such as days."
        )

    def clean(cell: Any) -> str | None:
        text = " ".join(unicodedata.normalize("NFC", str(cell)).split())
        return None if text.casefold() in _MISSING else text

    cells = column.astype(object)
    return cells.map({cell: clean(cell) for cell in cells.dropna().unique()})


def _number(cell: str, mark: str) -> float:
    """The cell's value under a decimal mark, or NaN. Thousands may be grouped by the other mark or by spaces."""
    whole, point, fraction = unicodedata.normalize("NFKC", cell).replace("−", "-").partition(mark)
    if re.fullmatch(_GROUPED.format("[ ',]" if mark == "." else "[ '.]"), whole):
        whole = re.sub("[ ',.]", "", whole)
    text = f"{whole}{'.' * bool(point)}{fraction}"
    valid = "." not in whole and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text)
    return float(text) if valid else np.nan


def _decimal_mark(columns: dict[Any, pd.Series], separator: str | None) -> str:
    """The mark that some cell shows beyond doubt. A file whose only evidence is like 1,234 is refused."""
    shown, doubtful = set(), None
    for name, column in columns.items():
        cells = [cell for cell in column.dropna().unique()[:5000] if re.fullmatch(r"[-+−\d .,'eE]+", cell)]
        for cell in (cell for cell in cells if "." in cell or "," in cell):
            marks = {mark for mark in ".," if not np.isnan(_number(cell, mark))}
            shown |= marks if len(marks) == 1 else set()
            if len(marks) == 2 and ("," in cell or separator == ";"):
                doubtful = doubtful or (name, cell)
    if doubtful and len(shown) != 1:
        raise InputError(
            f"In column '{doubtful[0]}', {doubtful[1]} could be a decimal or a number of thousands. "
            "Give the decimal mark: --decimal . or --decimal ,"
        )
    return "," if shown == {","} else "."


def _typed(column: pd.Series, mark: str) -> pd.Series:
    cells = column.dropna().unique()
    numbers = {cell: _number(cell, mark) for cell in cells}
    if not np.isnan(list(numbers.values())).any():
        return column.map(numbers).astype(float)
    commonest_last = column.value_counts().sort_index().sort_values(kind="stable").index
    spellings = {_label_key(cell): cell for cell in commonest_last}
    return column.map({cell: spellings[_label_key(cell)] for cell in cells}).astype(object)


def _label_key(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).casefold().removesuffix(".")


def numbers(column: pd.Series) -> np.ndarray:
    """A complete column that must be numeric."""
    if column.dtype == object:
        raise InputError(f"Column '{column.name}' must hold numbers, but {_first_text(column)}.")
    if np.isinf(column).any():
        raise InputError(f"Column '{column.name}' is infinite in {place(column, np.isinf(column))}.")
    return column.to_numpy()


def place(column: pd.Series, where: Any) -> str:
    return f"{column.index.name or 'row'} {column.index[np.argmax(where)]}"


def _is_text(column: pd.Series) -> pd.Series:
    return column.map({c: np.isnan([_number(c, "."), _number(c, ",")]).all() for c in column.unique()})


def _first_text(column: pd.Series) -> str:
    text = _is_text(column)
    if not text.any():
        return "it mixes decimal points and decimal commas"
    return f"{place(column, text)} has '{column[text].iloc[0]}'"


def labels(column: pd.Series) -> pd.Series:
    """A complete column as text, with whole numbers written without a point."""
    return column if column.dtype == object else column.map({v: f"{v:.12g}" for v in column.unique()})


def levels(column: pd.Series) -> list[str]:
    """The distinct labels, in numerical or alphabetical order."""
    return list(
        labels(pd.Series(sorted(column.unique(), key=lambda v: v.casefold() if isinstance(v, str) else v)))
    )


def indicators(column: pd.Series, forced: bool) -> pd.DataFrame:
    """A complete covariate as numeric columns: itself, or `name = level` for each level but the first."""
    if column.dtype != object and not forced:
        return pd.DataFrame({column.name: numbers(column)}, column.index)
    if not forced and (text := _is_text(column)).mean() < 0.5 and column[~text].nunique() > 1:
        raise InputError(
            f"Column '{column.name}' is mostly numbers, but {_first_text(column)}. "
            f"Correct it, leave it empty, or add --categorical {column.name}."
        )
    names = levels(column)
    if len(names) > min(MAX_LEVELS, len(column) // 2):
        raise InputError(
            f"Column '{column.name}' has {len(names)} distinct values, such as '{names[0]}': too many for a "
            f"category (at most {MAX_LEVELS}, and half the rows). Convert dates and amounts to plain numbers."
        )
    cells = labels(column)
    return pd.DataFrame(
        {f"{column.name} = {level}": 1.0 * (cells == level) for level in names[1:]}, column.index
    )


def event_status(column: pd.Series, event_value: Any) -> np.ndarray:
    """Whether each row of a complete column is an event. Only 0/1 and plain words need no `event_value`."""
    cells = labels(column).str.casefold()
    found = sorted(set(cells))
    if event_value is not None:
        chosen = [value.strip().casefold() for value in str(event_value).split(",")]
        if column.dtype != object:
            chosen = [
                f"{_number({'true': '1', 'false': '0'}.get(v, v), '.'):.12g}".replace("nan", v)
                for v in chosen
            ]
        for value in chosen:
            check_choice(f"value of '{column.name}'", value, found)
        return cells.isin(chosen).to_numpy()
    if set(found) <= {"0", "1", *_EVENT_WORDS, *_CENSORED_WORDS}:
        return cells.isin({"1", *_EVENT_WORDS}).to_numpy()
    raise InputError(
        f"The status in column '{column.name}' is coded {'/'.join(found[:8])}, which is ambiguous. "
        f"Say which value is the event, as in --event-value {found[-1]}; the others then count as censored."
    )
