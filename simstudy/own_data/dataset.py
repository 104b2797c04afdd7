"""A user's table as checked arrays, with an account of every row that was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError, check_choice
from simstudy.own_data.follow_up import checked_horizon
from simstudy.survival.encoding import Encoding, place
from simstudy.survival.target import refuse_events_at_zero, survival_target, tie_close_times
from simstudy.tables import cells, dates
from simstudy.tables.covariates import covariate_column, is_category
from simstudy.tables.options import Reading
from simstudy.tables.reading import Source, read_columns
from simstudy.tables.status import event_status

MAX_TERMS = 500
FEWEST_ROWS = 10

FollowUp = str | Sequence[str]  # a column of times, or columns of start and end dates


@dataclass(frozen=True)
class Dataset:
    """The complete rows. `notes` says what the user should know before trusting a result."""

    table: pd.DataFrame  # every row, tidied
    covariates: pd.DataFrame  # numbers and categories
    encoding: Encoding
    X: pd.DataFrame  # the covariates as terms
    y: np.ndarray
    event_coding: str  # such as "status = 1"
    other: dict[str, pd.Series]
    horizon: float
    notes: list[str]

    def describe(self) -> dict[str, Any]:
        missing = self.table.isna()
        return {
            "rows": len(self.y),
            "events": int(self.y["event"].sum()),
            "horizon": self.horizon,
            "missing": {name: self.table.index[missing[name]].tolist() for name in missing if missing[name].any()},
        }

    def refuse_events_at_zero(self, where: str) -> None:
        refuse_events_at_zero(self.y["time"], self.y["event"], where, self.X.index)


def load_dataset(
    data: Source,
    time: FollowUp,
    event: str,
    covariates: Sequence[str],
    other: dict[str, str],
    horizon: float | None = None,
    event_value: Any = None,
    categorical: Sequence[str] = (),
    **options: Any,
) -> Dataset:
    """`other` maps further roles, such as the treatment, to their columns. `options` are those of `Reading`."""
    reading = Reading(**options)
    for name in categorical:
        check_choice("covariate", name, covariates)
    follow_up: list[Any] = list(time) if isinstance(time, list | tuple) else [time]
    wanted = [*follow_up, event, *other.values(), *covariates]
    raw = read_columns(data, wanted, reading)
    table = cells.tidy(raw, reading)
    complete = table.notna().all(axis=1).to_numpy()
    notes = cells.missing_notes(table, "are left out")
    if complete.sum() < FEWEST_ROWS:
        raise InputError(" ".join([f"{complete.sum()} complete rows are too few; the least is {FEWEST_ROWS}.", *notes]))

    kept = {name: table[own][complete] for name, own in zip(wanted, table)}
    status = kept[event]
    y = survival_target(_times([kept[name] for name in follow_up], reading), event_status(status, event_value))
    if not y["event"].any():
        raise InputError(f"There are no events: every row of column '{event}' is censored.")
    coding = f"{status.name} = {' or '.join(cells.levels(status[y['event']]))}"

    columns = [
        covariate_column(kept[name], name in categorical or is_category(raw[kept[name].name])) for name in covariates
    ]
    frame = pd.DataFrame({column.name: column for column in columns}, status.index)
    encoding = Encoding.learn(frame)
    if len(encoding.terms) > MAX_TERMS:
        raise InputError(f"The covariates make {len(encoding.terms)} terms. The limit is {MAX_TERMS}.")
    X = pd.DataFrame(encoding.encode(frame), frame.index, encoding.terms)

    roles = {role: kept[name] for role, name in other.items()}
    arms = two_arms(roles["treatment"])[1] if "treatment" in roles else None
    horizon, cautions = checked_horizon(horizon, y["time"], y["event"], arms)
    return Dataset(table, frame, encoding, X, y, coding, roles, horizon, notes + _covariate_notes(frame) + cautions)


def two_arms(column: pd.Series) -> tuple[list[str], np.ndarray]:
    """The labels in sorted order, and each row's arm as −1 or +1."""
    arms = cells.levels(column)
    if len(arms) != 2:
        raise InputError(
            f"Column '{column.name}' must have exactly two arms, but has {len(arms)}: {', '.join(arms[:6])}."
        )
    return arms, np.where(cells.labels(column) == arms[1], 1.0, -1.0)


def _times(columns: list[pd.Series], reading: Reading) -> np.ndarray:
    if len(columns) > 2:
        raise InputError("Follow-up is one column of times, or a start and an end.")
    first = columns[0]
    if len(columns) == 2:
        times = dates.elapsed(first, columns[1], reading.date_order)
        problem = f"'{columns[1].name}' is before '{first.name}'"
    elif first.dtype == object and dates.is_date(first.iloc[0]):
        raise InputError(f"Column '{first.name}' holds dates. In place of --time, give --start COL and --end COL.")
    else:
        times = cells.require_numbers(first)
        problem = f"Column '{first.name}' has a negative time"
    if times.min() < 0:
        raise InputError(f"{problem} in {place(first, times < 0)}.")
    return tie_close_times(times.copy())


def _covariate_notes(covariates: pd.DataFrame) -> list[str]:
    notes = []
    constant = [str(name) for name in covariates if covariates[name].nunique() == 1]
    if constant:
        notes.append(f"These covariates are constant, and so say nothing: {', '.join(constant)}.")
    lone = [
        f"{name} = {level} ({place(column, column == level)})"
        for name, column in covariates.select_dtypes("category").items()
        for level, count in column.value_counts(sort=False).items()
        if count == 1
    ]
    if lone:
        notes.append(f"These categories have one row each, and may be typing errors: {', '.join(lone)}.")
    return notes
