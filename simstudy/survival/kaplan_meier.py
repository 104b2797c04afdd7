"""Risk sets and Kaplan-Meier curves. At a tied time, events come before censorings."""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel


class RiskTable(NamedTuple):
    """One entry for each distinct time, ascending."""

    times: np.ndarray
    at_risk: np.ndarray
    events: np.ndarray
    uncensored: np.ndarray  # Ĝ(t−) = Π_{u<t} [1 − c(u) / (n(u) − d(u))]
    position: np.ndarray  # of each row's time in `times`
    order: np.ndarray  # of the rows by time

    @property
    def survival_steps(self) -> np.ndarray:
        """The factors of the Kaplan-Meier curve."""
        return 1 - self.events / self.at_risk


def risk_table(time: np.ndarray, event: np.ndarray) -> RiskTable:
    order = time.argsort()
    return RiskTable(*_count(time, event, order), order)  # type: ignore[call-arg]


@kernel
def _count(time: np.ndarray, event: np.ndarray, order: np.ndarray) -> tuple:
    n = len(time)
    times, at_risk, events, uncensored = np.empty(n), np.empty(n), np.zeros(n), np.ones(n)
    position = np.empty(n, np.int64)
    k = -1
    for passed, row in enumerate(order):
        if k < 0 or time[row] != times[k]:
            k += 1
            times[k], at_risk[k] = time[row], n - passed
            if k > 0:
                uncensored[k] = uncensored[k - 1] * (at_risk[k] / (at_risk[k - 1] - events[k - 1]))
        events[k] += event[row]
        position[row] = k
    return times[: k + 1], at_risk[: k + 1], events[: k + 1], uncensored[: k + 1], position
