"""The subjects of a block of replicates."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from simstudy.compiled import kernel
from simstudy.loops import total

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Cohort:
    """Replicate i has the rows from `starts[i]` up to `starts[i + 1]`. One sample is a block of one."""

    starts: np.ndarray
    time: np.ndarray
    event: np.ndarray
    censored: np.ndarray  # follow-up ended before any event and before the horizon
    columns: dict[str, np.ndarray]  # all else that a method may see
    propensity: np.ndarray | None = None
    cause: np.ndarray | None = None  # with competing risks: 0 for none, 1 for the event, then the others in order
    duration: np.ndarray | None = None  # of each replicate's trial, in calendar time
    short_of_events: np.ndarray | None = None  # for each replicate
    two_arms: bool = False  # whether `a` and `treated` are the columns that the scenario added

    def __len__(self) -> int:
        return len(self.starts) - 1

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum over each replicate's rows."""
        return _totals(values, self.starts)

    def replicate(self, index: int) -> "Cohort":
        start, stop = self.starts[index : index + 2].tolist()
        return self._part(slice(start, stop), np.array([0, stop - start]), slice(index, index + 1))

    def keep(self, kept: np.ndarray) -> "Cohort":
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        return self._part(rows, np.searchsorted(rows, self.starts), slice(None))

    def _part(self, rows: slice | np.ndarray, starts: np.ndarray, replicates: slice) -> "Cohort":
        return Cohort(
            starts,
            self.time[rows],
            self.event[rows],
            self.censored[rows],
            {name: column[rows] for name, column in self.columns.items()},
            None if self.propensity is None else self.propensity[rows],
            None if self.cause is None else self.cause[rows],
            None if self.duration is None else self.duration[replicates],
            None if self.short_of_events is None else self.short_of_events[replicates],
            self.two_arms,
        )

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        columns = dict(self.columns)
        arm = {}
        if self.two_arms:
            del columns["treated"]
            arm["a"] = columns.pop("a").astype(int)
        cause = {} if self.cause is None else {"cause": self.cause}
        return pd.DataFrame({"time": self.time, "event": self.event, **cause, **arm, **columns}, copy=True)


@kernel
def _totals(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    totals = np.empty(len(starts) - 1)
    for replicate in range(len(totals)):
        totals[replicate] = total(values[starts[replicate] : starts[replicate + 1]])
    return totals
