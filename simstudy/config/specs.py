"""What workers are given: frozen descriptions of a scenario, of its samples, and of a method."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simstudy.digests import digest
from simstudy.plugins.code import Code, Fingerprint


@dataclass(frozen=True, eq=False)
class MemberSpec:
    """A scenario or method. `key` changes with anything that could change a result, as far as is known beforehand."""

    label: str
    config: dict[str, Any]
    code: Code
    fingerprint: Fingerprint
    key: str

    @cached_property
    def code_key(self) -> str:
        """The same for every setting of the same code."""
        return digest(type(self).__name__, self.label, self.fingerprint)


@dataclass(frozen=True, eq=False)
class ScenarioSpec(MemberSpec):
    rows: dict[str, Any]  # the columns to resample, which are never stored


@dataclass(frozen=True, eq=False)
class MethodSpec(MemberSpec):
    pass


@dataclass(frozen=True, eq=False)
class DataSpec:
    """How to draw samples. With `population`, there is one: large, evenly spread and uncensored."""

    scenario: ScenarioSpec
    n: int
    censoring: float | None
    seed: int
    population: bool = False

    @cached_property
    def key(self) -> str:
        return digest(self.scenario.key, self.n, self.censoring, self.seed, self.population)
