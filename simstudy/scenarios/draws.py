"""Where a scenario's stages get their randomness: seeded streams for samples, or even points for the truth.

A block holds several replicates of n subjects, one after another in flat arrays.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from simstudy.scenarios.expressions import Values
from simstudy.scenarios.law_config import LawConfig

_ROWS_AT_ONCE = 2**15


class Draws(Protocol):
    replicates: int
    n: int
    independent: bool  # whether each row stands for a subject of its own cluster and block

    def uniforms(self, count: int) -> np.ndarray:
        """An array of replicates × count × n."""

    def times(self, law: LawConfig, values: Values) -> np.ndarray:
        """A time for each row."""


class RandomDraws:
    """Each replicate draws from its own generator, so no sample depends on the block that it is in."""

    independent = False

    def __init__(self, generators: Sequence[np.random.Generator], n: int) -> None:
        self.generators = generators
        self.replicates = len(generators)
        self.n = n

    def uniforms(self, count: int) -> np.ndarray:
        uniforms = np.empty((self.replicates, count, self.n))
        for generator, own in zip(self.generators, uniforms):
            generator.random(out=own)
        return uniforms

    def times(self, law: LawConfig, values: Values) -> np.ndarray:
        if law.draws_its_own_way:
            own_values = (rows_of(values, slice(i * self.n, (i + 1) * self.n)) for i in range(self.replicates))
            return np.concatenate([law(own).draw(rng, self.n) for own, rng in zip(own_values, self.generators)])
        hazards = np.empty((self.replicates, self.n))
        for generator, own in zip(self.generators, hazards):
            generator.standard_exponential(out=own)
        return _inverted(law, values, hazards.ravel())


class EvenDraws:
    """One replicate of Sobol points, which stands in for a much larger random sample.

    The first dimension, which is the most even, goes to the first times that are drawn.
    With `twins`, each point is used for two rows in turn.
    """

    replicates = 1
    independent = True

    def __init__(self, dimensions: int, n: int, twins: bool = False) -> None:
        self.n = n
        points = np.repeat(sobol(dimensions, n // 2), 2, axis=1) if twins else sobol(dimensions, n)
        self._first = [points[0]]
        self._rest = iter(points[1:])

    def uniforms(self, count: int) -> np.ndarray:
        return np.array([next(self._rest) for _ in range(count)]).reshape(1, count, self.n)

    def times(self, law: LawConfig, values: Values) -> np.ndarray:
        uniforms = self._first.pop() if self._first else next(self._rest)
        return _inverted(law, values, -np.log(uniforms))


def _inverted(law: LawConfig, values: Values, hazards: np.ndarray) -> np.ndarray:
    """In parts, since a law may keep a table for each row."""
    times = np.empty(len(hazards))
    for start in range(0, len(hazards), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        times[rows] = law(rows_of(values, rows)).invert(hazards[rows])
    return times


def rows_of(values: Values, rows: Any) -> dict[str, Any]:
    return {name: value[rows] if isinstance(value, np.ndarray) else value for name, value in values.items()}


@lru_cache(6)
def sobol(dimensions: int, rows: int) -> np.ndarray:
    """A row for each dimension."""
    from scipy.stats import qmc

    sequence = qmc.Sobol(dimensions, bits=52, rng=np.random.default_rng(0))
    return sequence.random_base2((rows - 1).bit_length())[:rows].T.copy()
