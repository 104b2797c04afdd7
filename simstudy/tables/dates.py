"""Follow-up from a start date and an end date, in whichever way the dates are spelt."""

import re
from datetime import datetime, timedelta

import numpy as np
import pandas as pd
from dateutil import parser

from simstudy.errors import InputError
from simstudy.survival.encoding import place
from simstudy.tables.cells import labels, require_numbers
from simstudy.tables.options import DATE_ORDERS

_FIELDS = re.compile(r"(\d{1,4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,4})\.?(?:[ T,]+(.+))?")
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)()")
_MONTH_NAME = re.compile("jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_SAS_DATETIME = re.compile(r"(?<=[A-Za-z]{3}\d{4}):")
_EPOCH = datetime(1970, 1, 1)
_OTHER_DEFAULT = datetime(1971, 3, 2)


def is_date(cell: str) -> bool:
    return any(not np.isnan(_day_number(cell, order)) for order in DATE_ORDERS)


def elapsed(start: pd.Series, end: pd.Series, order: str | None) -> np.ndarray:
    """end − start for complete, tidy columns: in days if they hold dates, and in their own unit if numbers."""
    dated = [_holds_dates(column) for column in (start, end)]
    if not any(dated):
        return require_numbers(end) - require_numbers(start)
    cells = pd.concat([labels(start), labels(end)], axis=1)
    distinct = pd.unique(cells.to_numpy().ravel())
    readings = {o: {cell: _day_number(cell, o) for cell in distinct} for o in ([order] if order else DATE_ORDERS)}
    failures = {o: np.isnan(list(days.values())).sum() for o, days in readings.items()}
    best = min(failures, key=failures.__getitem__)
    days = cells.apply(lambda column: column.map(readings[best]))
    for name in days:
        _refuse(cells[name], days[name].isna(), "is not a date, or is not in the same order as the others")
    for other in (o for o in readings if not failures[o]):
        for name in days:
            differs = cells[name].map(readings[other]) != days[name]
            _refuse(cells[name], differs, f"could be read in two ways. Add --date-order {best} or {other}")
    return (days.iloc[:, 1] - days.iloc[:, 0]).to_numpy()


def _holds_dates(column: pd.Series) -> bool:
    if column.dtype == object:
        return any(map(is_date, column.unique()[:100]))
    return all(_COMPACT.fullmatch(cell) for cell in labels(column).unique())


def _refuse(cells: pd.Series, wrong: pd.Series, problem: str) -> None:
    if wrong.any():
        raise InputError(f"In column '{cells.name}', '{cells[wrong].iloc[0]}' ({place(cells, wrong)}) {problem}.")


def _day_number(cell: str, order: str) -> float:
    """Days since 1970, or NaN. A date that starts with a four-digit year, or names its month, needs no order."""
    try:
        return (_parse(cell, order) - _EPOCH) / timedelta(days=1)
    except (ValueError, OverflowError):
        return np.nan


def _parse(cell: str, order: str) -> datetime:
    fields = _COMPACT.fullmatch(cell) or _FIELDS.fullmatch(cell)
    if fields:
        parts = dict(zip("ymd" if len(fields[1]) == 4 else order, fields.groups()))
        year = "%Y" if len(parts["y"]) == 4 else "%y"
        day = datetime.strptime(f"{parts['y']} {parts['m']} {parts['d']}", f"{year} %m %d")
        return parser.parse(fields[4], default=day, ignoretz=True) if fields[4] else day
    if not _MONTH_NAME.search(cell):
        raise ValueError(cell)
    text = _SAS_DATETIME.sub(" ", cell)
    date = parser.parse(text, default=_EPOCH, ignoretz=True)
    if date != parser.parse(text, default=_OTHER_DEFAULT, ignoretz=True):
        raise ValueError(f"{cell} lacks a day, month or year")
    return date
