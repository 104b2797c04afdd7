"""A user's table as checked arrays, with an account of every row that was left out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simstudy.analysis import columns
from simstudy.analysis.reading import read_columns
from simstudy.errors import InputError, check_choice
from simstudy.survival.kaplan_meier import supported_horizon
from simstudy.survival.target import check_horizon, survival_target

MAX_ROWS = 1_000_000
MAX_TERMS = 500
FEWEST_ROWS = 10


@dataclass(frozen=True)
class Dataset:
    """The complete rows. `notes` says what the user should know before trusting a result."""

    table: pd.DataFrame  # every row, tidied
    X: pd.DataFrame
    y: np.ndarray
    other: dict[str, pd.Series]
    horizon: float
    notes: list[str]

    def describe(self) -> dict[str, Any]:
        missing = self.table.isna()
        return {
            "rows": len(self.y),
            "events": int(self.y["event"].sum()),
            "horizon": self.horizon,
            "missing": {
                name: self.table.index[missing[name]].tolist() for name in missing if missing[name].any()
            },
        }


def load_dataset(
    data: str | Path | pd.DataFrame,
    time: str,
    event: str,
    covariates: Sequence[str],
    other: dict[str, str],
    horizon: float | None = None,
    event_value: Any = None,
    categorical: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Dataset:
    """`other` maps further roles, such as the treatment, to their columns."""
    wanted = [time, event, *other.values(), *covariates]
    for name in categorical:
        check_choice("covariate", name, covariates)
    if isinstance(data, pd.DataFrame):
        for name in wanted:
            check_choice("column", name, data.columns)
        if len(set(wanted)) < len(wanted):
            raise InputError("A column is given twice. Each column can have one role.")
        raw = data[wanted] if data.index.is_unique else data[wanted].reset_index(drop=True)
    else:
        raw = read_columns(Path(data), wanted, encoding)
    if len(raw) > MAX_ROWS:
        raise InputError(f"The data have {len(raw):,} rows. The limit is {MAX_ROWS:,}.")
    table = columns.tidy(raw, decimal)
    complete = table.notna().all(axis=1).to_numpy()
    notes = [] if complete.all() else [_missing_note(table, complete)]
    if complete.sum() < FEWEST_ROWS:
        raise InputError(
            " ".join([f"{complete.sum()} complete rows are too few; the least is {FEWEST_ROWS}.", *notes])
        )

    kept = {name: table[own][complete] for name, own in zip(wanted, table)}
    times = columns.numbers(kept[time])
    if times.min() < 0:
        raise InputError(f"Column '{time}' has a negative time in {columns.place(kept[time], times < 0)}.")
    y = survival_target(times, columns.event_status(kept[event], event_value))
    if not y["event"].any():
        raise InputError(f"There are no events: every row of column '{event}' is censored.")
    parts = [columns.indicators(kept[name], name in categorical) for name in covariates]
    X = pd.concat([pd.DataFrame(index=kept[time].index), *parts], axis=1)
    if X.shape[1] > MAX_TERMS:
        raise InputError(f"The covariates make {X.shape[1]} terms. The limit is {MAX_TERMS}.")
    if constant := [name for name in covariates if kept[name].nunique() == 1]:
        notes.append(f"These covariates are constant, and so say nothing: {', '.join(constant)}.")
    if lone := [
        f"{term} ({columns.place(X[term], X[term])})"
        for term in X
        if " = " in str(term) and X[term].sum() == 1
    ]:
        notes.append(f"These categories have one row each, and may be typing errors: {', '.join(lone)}.")
    arms = kept[other["treatment"]].to_numpy() if "treatment" in other else np.zeros(len(y))
    horizon = _horizon(y, arms, horizon, notes)
    return Dataset(table, X, y, {role: kept[name] for role, name in other.items()}, horizon, notes)


def _missing_note(table: pd.DataFrame, complete: np.ndarray) -> str:
    def rows(name: str) -> str:
        numbers = table.index[table[name].isna()]
        more = f" and {len(numbers) - 20} more" if len(numbers) > 20 else ""
        unit = f"{table.index.name or 'row'}{'s' * (len(numbers) > 1)}"
        return f"{name} ({unit} {', '.join(map(str, numbers[:20]))}{more})"

    where = "; ".join(rows(name) for name in table if table[name].isna().any())
    return f"{(~complete).sum()} of {len(table)} rows have missing values and are left out: {where}."


def _horizon(y: np.ndarray, arms: np.ndarray, horizon: float | None, notes: list[str]) -> float:
    """As given, or else the last time to which a fifth of each arm would be followed."""
    groups = [y[arms == arm] for arm in pd.unique(arms)[:2]]
    # A group's follow-up sets no limit if it stays good until its last subject has failed.
    ends = [np.inf if g["event"][g["time"] == g["time"].max()].all() else g["time"].max() for g in groups]
    limits = [supported_horizon(g["time"], g["event"]) for g in groups]
    limits = [end if limit == g["time"].max() else limit for g, limit, end in zip(groups, limits, ends)]
    supported = float(min(*limits, y["time"].max()))
    horizon = check_horizon(horizon, supported)
    if not (y["event"] & (y["time"] < horizon)).any():
        raise InputError(f"There are no events before the horizon ({horizon:g}).")
    if horizon > supported and min(limits) < np.inf:
        if max(min(ends), y["time"].max()) < horizon < np.inf:
            raise InputError(
                f"The horizon ({horizon:g}) is past the end of follow-up. Try --horizon {supported:g}."
            )
        notes.append(
            "Under a fifth of subjects would be followed to the horizon, so results lean on few rows "
            f"and may be biased. Follow-up supports --horizon {supported:g}."
        )
    return horizon


def check_count(name: str, value: int, least: int, most: int) -> None:
    if not isinstance(value, int) or not least <= value <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
