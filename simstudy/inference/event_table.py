"""The numbers at risk and of events in each arm, at each event time of many trials."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel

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
    return EventTable(*_count(keys, starts))


@kernel
def _pack(time_bits: np.ndarray, event: np.ndarray, second: np.ndarray) -> np.ndarray:
    keys = np.empty(len(time_bits), np.int64)
    for i in range(len(keys)):
        keys[i] = (max(time_bits[i], 0) & _TIME_BITS) | (_EVENT * event[i]) | (_SECOND_ARM * second[i])
    return keys


@kernel
def _count(keys: np.ndarray, row_starts: np.ndarray) -> tuple:
    groups = len(row_starts) - 1
    sorted_times = (keys & _TIME_BITS).view(np.float64)
    starts = np.zeros(groups + 1, np.int64)
    times = np.empty(len(keys))
    pooled = np.empty(len(keys))
    at_risk = np.empty((2, len(keys)))
    events = np.empty((2, len(keys)))
    competing = np.empty((2, len(keys)))
    subjects = np.zeros((groups, 2))
    total_events = np.zeros((groups, 2))
    last_time = np.zeros((groups, 2))
    k = 0
    for g in range(groups):
        row, end = row_starts[g], row_starts[g + 1]
        left = end - row
        left_second = np.sum(keys[row:end] & _SECOND_ARM)
        subjects[g] = left - left_second, left_second
        survival = 1.0
        while row < end:
            times[k] = sorted_times[row]
            pooled[k] = survival
            at_risk[0, k], at_risk[1, k] = left - left_second, left_second
            before = left
            failed = failed_second = other = other_second = 0
            while row < end and sorted_times[row] - times[k] <= _ROUNDING * times[k]:
                second = keys[row] & _SECOND_ARM
                is_event = (keys[row] & _EVENT) > 0
                is_other = (keys[row] & _COMPETING) > 0
                failed += is_event
                failed_second += is_event * second
                other += is_other
                other_second += is_other * second
                left -= 1
                left_second -= second
                last_time[g, second] = times[k]
                row += 1
            events[0, k], events[1, k] = failed - failed_second, failed_second
            competing[0, k], competing[1, k] = other - other_second, other_second
            survival *= 1 - failed / before
            k += failed + other > 0
        starts[g + 1] = k
        total_events[g] = events[0, starts[g] : k].sum(), events[1, starts[g] : k].sum()
    return (
        starts,
        times[:k],
        at_risk[:, :k],
        events[:, :k],
        competing[:, :k],
        pooled[:k],
        subjects,
        total_events,
        last_time,
    )
