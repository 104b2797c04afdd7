"""Right-censored outcomes: building, checking and truncating them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simstudy.compiled import kernel, step
from simstudy.errors import InputError
from simstudy.sharing import shared
from simstudy.survival.covariates import as_numbers

ROUNDING = 1e-9  # times that differ by less than this share of their size are tied


def survival_target(time: ArrayLike, event: ArrayLike, treatment: ArrayLike | None = None) -> np.ndarray:
    """Pack outcomes into a structured array, in scikit-survival's form.

    Parameters
    ----------
    time : array
        Follow-up times.
    event : array
        1 or True for an event, and 0 or False for a censored row.
    treatment : array, optional
        Each row's arm. With it, a treatment rule needs only `X` and `y`, as scikit-learn's tools expect.

    Examples
    --------
    >>> survival_target([2.0, 3.5], [1, 0])["event"].tolist()
    [True, False]
    """
    time, event, _ = _checked(time, event)
    fields = {"event": event, "time": time}
    if treatment is not None:
        fields["treatment"] = np.asarray(treatment)
        if fields["treatment"].shape != time.shape:
            raise InputError(f"treatment needs one value for each of the {len(time)} rows.")
    y = np.empty(len(time), [(name, values.dtype) for name, values in fields.items()])
    for name, values in fields.items():
        y[name] = values
    return y


def unpack(y: np.ndarray, needs_events: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """The checked times and event indicators of a target. Times that differ only by rounding error are tied.

    The arrays may be shared, so they must not be changed.
    """
    time, event, events = _unpacked(y)
    if needs_events and not events:
        raise InputError("There are no events: every row is censored.")
    return time, event


@shared
def _unpacked(y: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    names: tuple[str, ...] = getattr(getattr(y, "dtype", None), "names", None) or ()
    fields = [name for name in names if name != "treatment"]
    if len(fields) != 2:
        raise InputError("y must be a survival target: build it with simstudy.survival_target(time, event).")
    event_field, time_field = fields[::-1] if fields[0] == "time" else fields
    time, event, events = _checked(y[time_field], y[event_field])
    return tie_close_times(time), event, events


def arms_of(y: np.ndarray) -> np.ndarray | None:
    """Each row's arm, if the target carries it."""
    names = getattr(getattr(y, "dtype", None), "names", None) or ()
    return y["treatment"] if "treatment" in names else None


def tie_close_times(time: np.ndarray) -> np.ndarray:
    """Each run of times that differ only by rounding error takes its smallest value."""
    ordered = time.copy()
    ordered.sort()
    if not _have_close_times(ordered):
        return time
    return _smallest_of_runs(ordered)[ordered.searchsorted(time)]


@step
def _are_tied(earlier: float, later: float) -> bool:
    return later - earlier <= ROUNDING * later


@kernel
def _have_close_times(ordered: np.ndarray) -> bool:
    found = False
    for i in range(len(ordered) - 1):
        found |= _are_tied(ordered[i], ordered[i + 1]) & (ordered[i] != ordered[i + 1])
    return found


@kernel
def _smallest_of_runs(ordered: np.ndarray) -> np.ndarray:
    smallest = ordered.copy()
    for i in range(1, len(ordered)):
        if _are_tied(smallest[i - 1], ordered[i]):
            smallest[i] = smallest[i - 1]
    return smallest


def _checked(time: ArrayLike, event: ArrayLike) -> tuple[np.ndarray, np.ndarray, int]:
    """New arrays of the times and event indicators, and the number of events."""
    time = as_numbers(time, "time")
    status = as_numbers(event, "event")
    if time.ndim != 1 or time.shape != status.shape or not len(time):
        raise InputError(f"time and event need one value a row; got shapes {time.shape} and {status.shape}.")
    time = time.copy()
    happened, events, negative_times, other_codes = _tally(time, status)
    if negative_times:
        raise InputError(f"time has negative values, such as {time.min():g} in row {time.argmin()}.")
    if other_codes:
        codes = "/".join(f"{code:g}" for code in np.unique(status)[:6])
        raise InputError(
            f"The event status is coded {codes}, but must be 0 (censored) or 1 (event). "
            "Say which value is the event, as in `status == 2`."
        )
    return time, happened, events


@kernel
def _tally(time: np.ndarray, status: np.ndarray) -> tuple[np.ndarray, int, int, int]:
    happened = np.empty(len(time), np.bool_)
    events = negative_times = other_codes = 0
    for i in range(len(time)):
        happened[i] = status[i] == 1
        events += status[i] == 1
        negative_times += time[i] < 0
        other_codes += (status[i] != 0) & (status[i] != 1)
    return happened, events, negative_times, other_codes


def truncate(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Y = min(time, τ), and Δ: whether min(T, τ) was observed, as it is for a row followed to τ."""
    reached = time >= horizon * (1 - ROUNDING)
    return np.where(reached, horizon, time), event | reached


def within(time: np.ndarray, horizon: float) -> np.ndarray:
    """Whether each time is at most the horizon, to rounding error."""
    return time <= horizon * (1 + ROUNDING)


def refuse_events_at_zero(time: np.ndarray, event: np.ndarray, where: str, places: Any = None) -> None:
    """`places` is a pandas index that names the rows, if they are not simply numbered from 0."""
    (at_zero,) = (event & (time == 0)).nonzero()
    if len(at_zero):
        place = f"row {at_zero[0]}" if places is None else f"{places.name or 'row'} {places[at_zero[0]]}"
        raise InputError(
            f"An event at time 0 ({place}) is impossible {where}. "
            "Give it a small positive time, such as half the unit of measurement."
        )


def followed_rows(X: np.ndarray, time: np.ndarray, event: np.ndarray, where: str) -> tuple[np.ndarray, ...]:
    """Without any rows that were censored at time 0, which tell a parametric model nothing."""
    if np.count_nonzero(time) == len(time):
        return X, time, event
    refuse_events_at_zero(time, event, where)
    followed = time > 0
    return X[followed], time[followed], event[followed]
