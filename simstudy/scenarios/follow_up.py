"""The last stage: when subjects enter, and when the trial is analysed. It sees each replicate's whole cohort."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError, check_keys
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.expressions import Expression, Values, number


class Accrual:
    """Entry over `duration`, at a rate that rises steadily from 0 during `ramp` and is then constant."""

    def __init__(self, config: dict[str, Any], parameters: Values) -> None:
        check_keys("key (in accrual)", config, ("duration", "ramp"))
        if "duration" not in config:
            raise InputError("`accrual` needs a duration.")
        self.duration = number(config["duration"], parameters)
        self.ramp = number(config.get("ramp", 0), parameters)
        if not 0 <= self.ramp <= self.duration:
            raise InputError("In `accrual`, the ramp must be from 0 up to the duration.")

    def entry(self, uniforms: np.ndarray) -> np.ndarray:
        enrolled = uniforms * (self.duration - self.ramp / 2)  # in units of time at the full rate
        if not self.ramp:
            return enrolled
        return np.where(enrolled < self.ramp / 2, np.sqrt(2 * self.ramp * enrolled), enrolled + self.ramp / 2)


class Analysis:
    """Follow-up ends for everyone at a number of `events` or a calendar `time`, whichever comes first."""

    def __init__(self, config: dict[str, Any], parameters: Values) -> None:
        check_keys("key (in analysis)", config, ("events", "time"))
        if config.get("events") is None and config.get("time") is None:
            raise InputError("`analysis` needs `events`, `time` or both.")
        self._parameters = parameters
        self.events = None if config.get("events") is None else Expression(config["events"]).checked([*parameters, "n"])
        self.time = np.inf if config.get("time") is None else number(config["time"], parameters)
        if self.time <= 0:
            raise InputError("The time of the analysis must be positive.")

    def event_count(self, n: int) -> int | None:
        if self.events is None:
            return None
        count = math.ceil(float(self.events({"n": n, **self._parameters})) - 1e-9)
        if count < 1 or (count > n and self.time == np.inf):
            raise InputError(f"The analysis cannot be at {count} events when n = {n}.")
        return count

    def cut(self, cohort: Cohort, entry: np.ndarray, events: int | None) -> Cohort:
        """The data as they stand at the analysis. Those who have not yet entered are left out."""
        by_replicate = (len(cohort), -1)
        time = cohort.time.reshape(by_replicate)
        entry = entry.reshape(by_replicate)
        date = np.full(len(cohort), self.time)
        if events is not None and events <= time.shape[1]:
            event_dates = _event_dates(entry, time, cohort.event.reshape(by_replicate))
            event_dates.partition(events - 1, axis=1)
            date = np.minimum(date, event_dates[:, events - 1])
        # A trial that never reaches its events goes on until nothing more can happen.
        short = np.isinf(date)
        if short.any():
            ends = entry[short] + time[short]
            last = np.where(np.isfinite(ends), ends, entry[short]).max(axis=1)
            date[short] = np.nextafter(last, np.inf)

        time, ongoing, entered = (part.ravel() for part in _followed_until(date, entry, time))
        cut = replace(
            cohort,
            time=time,
            event=cohort.event & ~ongoing,
            censored=cohort.censored | ongoing,
            cause=None if cohort.cause is None else cohort.cause * ~ongoing,
            duration=date,
            short_of_events=short,
        )
        return cut.keep(entered)


@kernel
def _event_dates(entry: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    dates = np.empty(time.shape)
    for replicate in range(len(time)):
        for i in range(time.shape[1]):
            end = entry[replicate, i] + time[replicate, i]
            dates[replicate, i] = end if event[replicate, i] else np.inf
    return dates


@kernel
def _followed_until(dates: np.ndarray, entry: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each subject's time at their replicate's date, whether they are still followed, and whether they have entered."""
    followed = np.empty(time.shape)
    ongoing = np.empty(time.shape, np.bool_)
    entered = np.empty(time.shape, np.bool_)
    for replicate, date in enumerate(dates):
        for i in range(time.shape[1]):
            start = entry[replicate, i]
            whole = time[replicate, i]
            is_ongoing = start + whole > date
            followed[replicate, i] = date - start if is_ongoing else whole
            ongoing[replicate, i] = is_ongoing
            entered[replicate, i] = start < date
    return followed, ongoing, entered
