"""Laws that are made from another: by a hazard ratio, by one that changes with time, or by a cured fraction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from simstudy.scenarios.laws import Parameter, TimeLaw

_LARGEST_LOG_RATIO = 300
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
        edges = np.vstack([edges, 2 * edges[-1] + 1e-9])
        self._starts = edges[:-1]
        self._ends = edges[1:]
        self._ratios = np.array(np.broadcast_arrays(*map(self._mean_ratio, self._starts, self._ends)))
        self._hazards = np.zeros(self._ratios.shape)  # at each panel's start
        for panel, width in enumerate(np.diff(self._starts, axis=0)):
            self._hazards[panel + 1] = self._hazards[panel] + width * self._ratios[panel]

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
        points = ((start + end + node * (end - start)) / 2 for node in self._nodes)
        return reduce(np.add, (weight / 2 * self._ratio(x) for weight, x in zip(self._weights, points)))

    def _ratio(self, x: np.ndarray) -> np.ndarray:
        time = np.clip(self.baseline.invert(x), 1 / _LATEST, _LATEST)
        return np.exp(np.clip(self._log_ratio(time), -_LARGEST_LOG_RATIO, _LARGEST_LOG_RATIO))


def _in_panel(values: np.ndarray, starts: np.ndarray, *tables: np.ndarray) -> list[np.ndarray]:
    """Each table's entry for the panel that holds each value.

    A table has a row for each panel, and a column for each subject or one for them all.
    """
    subjects = max(table.shape[1] for table in tables)
    panel = np.zeros(np.broadcast_shapes(values.shape, (subjects,)), np.intp)
    for start in starts[1:]:
        panel += values >= start
    own = panel * subjects + np.arange(subjects)
    return [table.take(own if table.shape[1] > 1 else panel) for table in tables]
