"""The second stage: which arm each subject gets."""

from functools import cache
from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError, check_keys
from simstudy.scenarios.draws import Draws
from simstudy.scenarios.expressions import Expression, Values, number, whole_number
from simstudy.scenarios.margins import check_levels
from simstudy.scenarios.population import Population, per_cluster
from simstudy.targets import typed

_KEYS = ("probability", "known", "block", "per", "arms", "ratio")


class Assignment:
    """Arms are numbered from 0, the control. `labels` holds their names, if the scenario gives any."""

    def __init__(self, config: dict[str, Any], population: Population, parameters: Values) -> None:
        check_keys("treatment key", config, _KEYS)
        self._population = population
        self._parameters = parameters
        self.labels = check_levels("the arms", config["arms"]) if "arms" in config else None
        self.count = len(self.labels) if self.labels else 2
        self._per_cluster = per_cluster("The treatment", config, population.cluster_size)
        self._block = config.get("block")
        self.block_counts = cache(self._block_counts)

        self._probability = Expression(config.get("probability", 0.5))
        self._probability.checked([*parameters, *population.names], population.levels)
        self.names = self._probability.names & set(population.names)
        self._shares = self._fixed_shares(config)
        if self.names and self._block is not None:
            raise InputError("Permuted blocks need a treatment probability that is the same for everyone.")
        if self._per_cluster and not self.names <= set(population.shared):
            raise InputError("When clusters are randomised, the probability can use only covariates per cluster.")
        self.known = typed("known", config.get("known", True), bool) and not self.names & set(population.hidden)

    def _fixed_shares(self, config: dict[str, Any]) -> np.ndarray | None:
        """Each arm's share, unless it depends on covariates."""
        if "probability" in config and ("ratio" in config or self.count > 2):
            raise InputError("A treatment probability is for two arms and no `ratio`. Give one or the other.")
        if self.names:
            return None
        if "probability" in config:
            chance = self.chance(self._parameters, 1)[0]
            return np.array([1 - chance, chance])
        ratio = config.get("ratio", [1] * self.count)
        parts = np.array([number(part, self._parameters) for part in ratio] if isinstance(ratio, list) else [])
        if len(parts) != self.count or parts.min() <= 0:
            raise InputError(f"`ratio` needs a positive number for each of the {self.count} arms.")
        return parts / parts.sum()

    def chance(self, values: Values, rows: int) -> np.ndarray:
        """The `probability` of the second arm, for each row."""
        chance = np.full(rows, self._probability(values), float)
        if not ((chance >= 0) & (chance <= 1)).all():
            raise InputError(f"The treatment probability '{self._probability.text}' leaves 0 to 1. Try expit(…).")
        return chance

    def shares(self, values: Values, rows: int) -> np.ndarray:
        """The chance of each arm: a row for each arm, with one column or one for each subject."""
        if self._shares is not None:
            return self._shares[:, None]
        chance = self.chance(values, rows)
        return np.array([1 - chance, chance])

    def draw(self, uniforms: np.ndarray, shares: np.ndarray, draws: Draws) -> np.ndarray:
        """Each row's arm, from uniforms of replicates × n."""
        size = self._population.cluster_size if self._per_cluster and not draws.independent else None
        if self._block is not None and not draws.independent:
            arms = _permuted_blocks(np.ascontiguousarray(uniforms[:, :: size or 1]), self.block_counts(draws.n))
            return (np.repeat(arms, size, axis=1)[:, : draws.n] if size else arms).ravel()
        if size:
            uniforms = uniforms[:, self._population.cluster_starts(draws.n)]
        return (uniforms.ravel() < np.cumsum(shares[:0:-1], axis=0)).sum(axis=0)

    def _block_counts(self, n: int) -> np.ndarray:
        """How many of each arm a permuted block holds."""
        size = whole_number("A block's size", self._block, {"n": n, **self._parameters})
        counts = size * self.shares({}, 1)[:, 0]
        if np.abs(counts - counts.round()).max() > 0.01:
            raise InputError(f"A block of {size} cannot be split between the arms in the given proportions.")
        return counts.round().astype(np.int64)

    def columns(self, arm: np.ndarray) -> dict[str, np.ndarray]:
        """What a law can name: `a` and `treated`, which set the control against all others, and any `arm`."""
        treated = (arm > 0).astype(float)
        named = {"arm": np.array(self.labels)[arm]} if self.labels else {}
        return {"a": 2 * treated - 1, "treated": treated, **named}


@kernel
def _permuted_blocks(uniforms: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each subject takes one of the places left in the current block, all being equally likely."""
    replicates, n = uniforms.shape
    arms = np.zeros((replicates, n), np.int64)
    size = counts.sum()
    # Places are numbered through the arms in turn. An arm is the number of boundaries that its place has passed.
    first_boundary = 0
    for k in range(len(counts) - 1):
        first_boundary += counts[k]
        for replicate in range(replicates):
            for start in range(0, n, size):
                lots = uniforms[replicate, start : start + size]
                own_arms = arms[replicate, start : start + size]
                boundary = first_boundary
                for i in range(len(lots)):
                    has_passed = int(lots[i] * (size - i)) >= boundary
                    own_arms[i] += has_passed
                    boundary -= 1 - has_passed
    return arms
