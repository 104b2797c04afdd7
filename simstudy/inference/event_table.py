"""The numbers at risk and of events in each arm, at each event time of many trials."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.loops import total

# A row is sorted as one number: its time, whose last three bits give way to these.
_SECOND_ARM, _EVENT, _COMPETING = 1, 2, 4
_TIME_BITS = ~7
_ROUNDING = 1e-9  # times that differ by less than this share of their size are tied


class EventTable(NamedTuple):
    """Group g, a trial or one of its strata, has the entries from `starts[g]` up to `starts[g + 1]`."""

    starts: np.ndarray
    times: np.ndarray
    at_risk: np.ndarray  # a row for each arm, as are the next two
    events: np.ndarray
    competing: np.ndarray
    pooled_survival: np.ndarray  # Kaplan-Meier for both arms together, just before each time
    subjects: np.ndarray  # in each group and arm, as are the next two
    total_events: np.ndarray
    last_time: np.ndarray


def event_table(
    time: np.ndarray, event: np.ndarray, second: np.ndarray, starts: np.ndarray, competing: np.ndarray | None = None
) -> EventTable:
    """Group g has the rows from `starts[g]` up to `starts[g + 1]`. `second` says which are in the second arm."""
    keys = _pack(np.ascontiguousarray(time).view(np.int64), event, second)
    if competing is not None:
        keys |= _COMPETING * competing
    for start, stop in pairwise(starts.tolist()):
        keys[start:stop].sort()
    entry_starts, columns, *by_group = _count(keys, starts)
    columns = columns[:, : entry_starts[-1]]
    return EventTable(entry_starts, columns[0], columns[2:4], columns[4:6], columns[6:], columns[1], *by_group)


@kernel
def _pack(time_bits: np.ndarray, event: np.ndarray, second: np.ndarray) -> np.ndarray:
    keys = np.empty(len(time_bits), np.int64)
    for i in range(len(keys)):
        keys[i] = (max(time_bits[i], 0) & _TIME_BITS) | (_EVENT * event[i]) | (_SECOND_ARM * second[i])
    return keys


@kernel
def _count(keys: np.ndarray, row_starts: np.ndarray) -> tuple:
    """The times, the pooled curve, and in two rows each the numbers at risk, of events and of competing events."""
    groups = len(row_starts) - 1
    starts = np.zeros(groups + 1, np.int64)
    columns = np.empty((8, len(keys)))
    subjects = np.empty((groups, 2))
    total_events = np.empty((groups, 2))
    last_time = np.zeros((groups, 2))
    k = np.uint64(0)
    for g in range(groups):
        own = keys[row_starts[g] : row_starts[g + 1]]
        left_second = 0
        for row in range(len(own)):
            left_second += own[row] & _SECOND_ARM
        subjects[g, 0] = len(own) - left_second
        subjects[g, 1] = left_second
        survival = 1.0
        time = 0.0
        at_risk = len(own)
        at_risk_second = left_second
        failed = failed_second = other = other_second = 0
        for row in range(len(own)):
            time = _time_of(own[row]) if at_risk == len(own) - row else time
            second = own[row] & _SECOND_ARM
            is_event = (own[row] & _EVENT) > 0
            is_other = (own[row] & _COMPETING) > 0
            failed += is_event
            failed_second += is_event & second
            other += is_other
            other_second += is_other & second
            left_second -= second
            last_time[g, second] = time
            if row + 1 < len(own) and _time_of(own[row + 1]) - time <= _ROUNDING * time:
                continue
            columns[0, k] = time
            columns[1, k] = survival
            columns[2, k] = at_risk - at_risk_second
            columns[3, k] = at_risk_second
            columns[4, k] = failed - failed_second
            columns[5, k] = failed_second
            columns[6, k] = other - other_second
            columns[7, k] = other_second
            k += np.uint64(failed + other > 0)
            survival *= 1 - failed / at_risk
            at_risk = len(own) - row - 1
            at_risk_second = left_second
            failed = failed_second = other = other_second = 0
        starts[g + 1] = k
        for arm in range(2):
            total_events[g, arm] = total(columns[4 + arm, starts[g] : starts[g + 1]])
    return starts, columns, subjects, total_events, last_time


@step
def _time_of(key: int) -> float:
    return np.int64(key & _TIME_BITS).view(np.float64)
