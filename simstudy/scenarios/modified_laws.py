"""Laws that are made from another: by a hazard ratio, by one that changes with time, or by a cured fraction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.exponential import exp
from simstudy.scenarios.laws import Parameter, TimeLaw

_LARGEST_LOG_RATIO = 300.0
_LATEST = 1e30
# A smooth effect is integrated between these values of the baseline's cumulative hazard.
_PANEL_EDGES = np.exp(np.r_[-28:-8:2.0, -8:4:0.4, 4:15:1.0])
_SMOOTH_RULE = np.polynomial.legendre.leggauss(5)
_CONSTANT_RULE = np.polynomial.legendre.leggauss(1)
_NEWTON_STEPS = 6


@dataclass(frozen=True)
class Proportional(TimeLaw):
    """H(t) = H₀(t) × exp(log_hazard_ratio)."""

    baseline: TimeLaw
    log_hazard_ratio: Parameter

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return self.baseline.cumulative_hazard(t) * np.exp(self.log_hazard_ratio)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return self.baseline.invert(hazard * np.exp(-self.log_hazard_ratio))

    def kinks(self) -> Sequence[Parameter]:
        return self.baseline.kinks()


@dataclass(frozen=True)
class Cured(TimeLaw):
    """S(t) = cured + (1 − cured) S₀(t), where S₀ is the curve of those who are not cured."""

    uncured: TimeLaw
    cured: Parameter

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return -np.log1p((1 - self.cured) * np.expm1(-self.uncured.cumulative_hazard(t)))

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        failed = -np.expm1(-hazard) / (1 - self.cured)
        fails = failed < 1
        return np.where(fails, self.uncured.invert(-np.log1p(-np.where(fails, failed, 0.5))), np.inf)

    def kinks(self) -> Sequence[Parameter]:
        # Quadrature cannot place its panels by a hazard that levels off, so it is given those of the uncured.
        spread = [self.uncured.invert(np.full(np.shape(self.cured) or 1, hazard)) for hazard in 2.0 ** np.arange(-3, 6)]
        return [*self.uncured.kinks(), *spread]


class TimeVarying(TimeLaw):
    """H(t) = ∫ exp{η(s)} dH₀(s), taken panel by panel over x = H₀(s).

    η may jump or bend at the `cuts`. If it is not `smooth` it is constant between them, and the integral is exact.
    """

    def __init__(
        self,
        baseline: TimeLaw,
        log_ratio: Callable[[np.ndarray], np.ndarray],
        cuts: Sequence[Parameter],
        smooth: bool,
    ) -> None:
        self.baseline = baseline
        self._log_ratio = log_ratio
        self._cuts = cuts
        self._nodes, self._weights = _SMOOTH_RULE if smooth else _CONSTANT_RULE
        self._newton_steps = _NEWTON_STEPS if smooth else 0

        marks: list[Any] = [0.0, *(baseline.cumulative_hazard(np.atleast_1d(cut)) for cut in cuts)]
        if smooth:
            marks += [*_PANEL_EDGES, *(baseline.cumulative_hazard(np.atleast_1d(k)) for k in baseline.kinks())]
        edges = np.sort(np.broadcast_arrays(*map(np.atleast_1d, marks)), axis=0).clip(max=_LATEST)
        # The last panel goes on for ever, at the hazard ratio that it starts with.
        edges = np.ascontiguousarray(np.vstack([edges, 2 * edges[-1] + 1e-9]))
        self._starts = edges[:-1]
        self._ends = edges[1:]
        self._ratios = self._mean_ratio(self._starts, self._ends)
        self._hazards = np.empty(self._ratios.shape)  # at each panel's start
        self._hazards[0] = 0
        for panel, width in enumerate(np.diff(self._starts, axis=0)):
            np.add(self._hazards[panel], width * self._ratios[panel], out=self._hazards[panel + 1])

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        x = self.baseline.cumulative_hazard(t)
        start, end, hazard = _in_panel(x, self._starts, self._starts, self._ends, self._hazards)
        return hazard + (x - start) * self._mean_ratio(start, np.where(x > start, np.minimum(x, end), end))

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        tables = (self._starts, self._ends, self._hazards, self._ratios)
        start, end, before, ratio = _in_panel(hazard, self._hazards, *tables)
        x = start + (hazard - before) / ratio
        for _ in range(self._newton_steps):
            excess = before + (x - start) * self._mean_ratio(start, x) - hazard
            x = np.where(x < end, np.clip(x - excess / self._ratio(x), start, np.nextafter(end, 0)), x)
        return self.baseline.invert(x)

    def kinks(self) -> Sequence[Parameter]:
        return [*self.baseline.kinks(), *self._cuts]

    def _mean_ratio(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        """The mean hazard ratio while the baseline's cumulative hazard goes from start to end."""
        middle = (start + end) / 2
        reach = (end - start) / 2
        parts = (self._ratio(middle + node * reach, weight / 2) for node, weight in zip(self._nodes, self._weights))
        return reduce(np.add, parts)

    def _ratio(self, x: np.ndarray, factor: float = 1.0) -> np.ndarray:
        time = self.baseline.invert(x).clip(1 / _LATEST, _LATEST)
        log_ratio = np.asarray(self._log_ratio(time), float)
        return _exponentials(log_ratio.ravel(), factor).reshape(log_ratio.shape)


@kernel
def _exponentials(log_ratios: np.ndarray, factor: float) -> np.ndarray:
    ratios = np.empty(len(log_ratios))
    for i in range(len(ratios)):
        ratios[i] = factor * exp(min(max(log_ratios[i], -_LARGEST_LOG_RATIO), _LARGEST_LOG_RATIO))
    return ratios


def _in_panel(values: np.ndarray, starts: np.ndarray, *tables: np.ndarray) -> np.ndarray:
    """Each table's entry for the panel that holds each value.

    A table has a row for each panel, and a column for each subject or one for them all.
    """
    subjects = max(table.shape[1] for table in tables)
    shape = np.broadcast_shapes(values.shape, (subjects,))
    by_subject = np.array(np.broadcast_to(values, shape), float, order="C").reshape(-1, shape[-1])
    return _look_up(by_subject, starts, tables).reshape(len(tables), *shape)


@kernel
def _look_up(values: np.ndarray, starts: np.ndarray, tables: tuple[np.ndarray, ...]) -> np.ndarray:
    entries = np.empty((len(tables), *values.shape))
    panel = np.empty(values.shape[1], np.uint64)
    for row in range(len(values)):
        for i in range(len(panel)):
            panel[i] = 0
        for later in range(1, len(starts)):
            for i in range(len(panel)):
                panel[i] += values[row, i] >= starts[later, i if starts.shape[1] > 1 else 0]
        for t, table in enumerate(tables):
            for i in range(len(panel)):
                entries[t, row, i] = table[panel[i], i if table.shape[1] > 1 else 0]
    return entries
