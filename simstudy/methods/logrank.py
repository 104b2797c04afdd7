"""Weighted log-rank tests as methods. Each gives `z` and `p_value`, from which the summary derives `reject`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from simstudy.fits import kinds
from simstudy.inference import logrank
from simstudy.inference.event_table import EventTable
from simstudy.inference.findings import Findings
from simstudy.methods.method import BlockMethod
from simstudy.methods.sample import grouping_columns
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.scenario import Scenario
from simstudy.sharing import shared


class TestMethod(BlockMethod):
    def __init__(self, target: Any, settings: dict[str, Any], scenario: Scenario, n: int) -> None:
        super().__init__(target, settings, scenario, n)
        scenario.check_two_arms()
        self._test: WeightedTest = target(**settings)
        self._strata = grouping_columns(scenario, "strata", self._test.strata or [])
        self.outputs = kinds.test() | {"z": kinds.Output()}
        self.note = "one-sided, for benefit" if self._test.alternative == "benefit" else "two-sided"
        if scenario.causes:
            self.note += "; competing events are treated as censoring"
        # Any fault in the weights shows even on an empty trial.
        nobody = np.empty(0, bool)
        self._test.weigh(logrank.Trials.of(np.empty(0), nobody, nobody, np.zeros(2, int)).table)

    def __call__(self, cohort: Cohort) -> Findings:
        trials = _trials(cohort, ",".join(self._strata))
        return logrank.weighted_test(trials, self._test.weigh(trials.table), self._test.alternative)


@shared
def _trials(cohort: Cohort, strata: str) -> logrank.Trials:
    codes = None
    if strata:
        from simstudy.survival.groups import combine_groups

        codes = combine_groups([cohort.columns[name] for name in strata.split(",")])
    return logrank.Trials.of(cohort.time, cohort.event, cohort.columns["a"] > 0, cohort.starts, codes)


@dataclass(frozen=True, kw_only=True)
class WeightedTest(ABC):
    """`strata` names the covariates to stratify by."""

    ADAPTER: ClassVar = TestMethod
    alternative: Literal["two_sided", "benefit"] = "two_sided"
    strata: list[str] | None = None

    @abstractmethod
    def weigh(self, table: EventTable) -> list[np.ndarray]:
        """One or more weights for each event time."""


@dataclass(frozen=True, kw_only=True)
class LogRank(WeightedTest):
    def weigh(self, table: EventTable) -> list[np.ndarray]:
        return [np.ones(len(table.times))]


@dataclass(frozen=True, kw_only=True)
class FlemingHarrington(WeightedTest):
    rho: float = 0
    gamma: float = 1

    def weigh(self, table: EventTable) -> list[np.ndarray]:
        return [logrank.fleming_harrington(table, self.rho, self.gamma)]


@dataclass(frozen=True, kw_only=True)
class ModestlyWeighted(WeightedTest):
    t_star: float

    def weigh(self, table: EventTable) -> list[np.ndarray]:
        return [logrank.modest(table, self.t_star)]


@dataclass(frozen=True, kw_only=True)
class MaxCombo(WeightedTest):
    weights: tuple[tuple[float, float], ...] = ((0, 0), (0, 1), (1, 0), (1, 1))

    def weigh(self, table: EventTable) -> list[np.ndarray]:
        logrank.check_powers(self.weights)
        return [logrank.fleming_harrington(table, rho, gamma) for rho, gamma in self.weights]
