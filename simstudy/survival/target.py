"""Right-censored outcomes: building, checking and truncating them."""

from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from simstudy.errors import InputError
from simstudy.survival.covariates import as_numbers

TARGET = np.dtype([("event", bool), ("time", float)])


def survival_target(time: ArrayLike, event: ArrayLike) -> np.ndarray:
    """Pack follow-up times and event indicators into a structured array, as scikit-survival's.

    `event` is 1 or True for an event, and 0 or False for a censored row.

    >>> survival_target([2.0, 3.5], [1, 0])["event"].tolist()
    [True, False]
    """
    time, event = _checked(time, event)
    y = np.empty(len(time), TARGET)
    y["time"], y["event"] = time, event
    return y


def unpack(y: np.ndarray, needs_events: bool = True) -> tuple[np.ndarray, np.ndarray]:
    """The checked times and event indicators of a target."""
    fields: tuple[str, ...] = getattr(getattr(y, "dtype", None), "names", None) or ()
    if len(fields) != 2:
        raise InputError("y must be a survival target: build it with simstudy.survival_target(time, event).")
    event_field, time_field = fields[::-1] if fields[0] == "time" else fields
    time, event = _checked(y[time_field], y[event_field])
    if needs_events and not event.any():
        raise InputError("There are no events: every row is censored.")
    return time, event


def _checked(time: ArrayLike, event: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    time, status = as_numbers(time, "time"), as_numbers(event, "event")
    if time.ndim != 1 or time.shape != status.shape or not len(time):
        raise InputError(f"time and event need one value a row; got shapes {time.shape} and {status.shape}.")
    if time.min() < 0:
        raise InputError(f"time has negative values, such as {time.min():g} in row {time.argmin()}.")
    happened = status == 1
    if np.count_nonzero(happened) != np.count_nonzero(status):
        codes = "/".join(f"{code:g}" for code in np.unique(status)[:6])
        raise InputError(
            f"The event status is coded {codes}, but must be 0 (censored) or 1 (event). "
            f"Say which value is the event, as in `status == {status.max():g}`."
        )
    return time, happened


def check_horizon(horizon: float | None, default: float) -> float:
    if horizon is None:
        return float(default)
    if not isinstance(horizon, Real) or not horizon > 0:
        raise InputError(f"The horizon must be a positive number, not {horizon!r}.")
    return float(horizon)


def truncate(time: np.ndarray, event: np.ndarray, horizon: float) -> tuple[np.ndarray, np.ndarray]:
    """Y = min(time, τ), and Δ: whether min(T, τ) was observed, as it is for a row followed to τ."""
    return np.minimum(time, horizon), event | (time >= horizon)


def refuse_events_at_zero(time: np.ndarray, event: np.ndarray, where: str) -> None:
    at_zero = np.flatnonzero(event & (time == 0))
    if len(at_zero):
        raise InputError(
            f"An event at time 0 (row {at_zero[0]}) is impossible {where}. "
            "Give it a small positive time, such as half the unit of measurement."
        )
