"""What the methods of one replicate have in common."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from simstudy.digests import seed_from
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.streams import streams

FEWEST_FRESH_ROWS = 2_000


@dataclass
class Replicate:
    """Its seeds come from the study's seed, the scenario's name, n and its number."""

    scenario: Scenario
    cohort: Cohort
    study_seed: int
    scenario_name: str
    n: int
    number: int

    @property
    def _names(self) -> tuple[Any, ...]:
        return self.study_seed, self.scenario_name, self.n, self.number

    @cached_property
    def shared_seed(self) -> int:
        return seed_from(*self._names, "shared") % 2**32

    def seed_of(self, label: str) -> int:
        return seed_from(*self._names, "method", label)

    @cached_property
    def fresh(self) -> Cohort:
        (generator,) = streams([(*self._names, "fresh")])
        return self.scenario.draw_fresh(max(self.n, FEWEST_FRESH_ROWS), generator)
