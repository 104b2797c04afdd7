"""Summaries of the survival curve at a horizon as methods: the difference between two arms, or the value of one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal

import numpy as np

from simstudy.errors import InputError
from simstudy.estimands import curves as true_curves
from simstudy.estimands.estimand import Estimand, Estimands, declared
from simstudy.fits import kinds
from simstudy.inference import curves
from simstudy.inference.event_table import EventTable, event_table
from simstudy.inference.findings import Findings
from simstudy.methods.method import BlockMethod
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.scenario import Scenario

_KEYS = ("value", "se", "p_value")  # of the findings, in the order of the outputs


class EffectMethod(BlockMethod):
    def __init__(self, target: Any, settings: dict[str, Any], scenario: Scenario, n: int) -> None:
        super().__init__(target, settings, scenario, n)
        self._effect: Effect = target(**settings)
        horizon = scenario.horizon if self._effect.horizon is None else self._effect.horizon
        if horizon is None or not 0 < horizon < np.inf:
            raise InputError("It needs a `horizon`, a positive time, unless the scenario has one.")
        self._horizon = horizon
        self._name = self._effect.NAME
        self.outputs = kinds.estimate(self._name)
        if scenario.has_treatment:
            scenario.check_two_arms()
            self._name += "_difference"
            self.outputs = kinds.estimate(self._name) | kinds.test()
            self.note = "one-sided, for benefit" if self._effect.alternative == "benefit" else "two-sided"

    def estimands(self) -> Estimands:
        if not self.scenario.has_truth:
            return declared(self.scenario)
        return {self._name: type(self._effect).TRUTH(self.scenario, self._horizon)} | declared(self.scenario)

    def __call__(self, cohort: Cohort) -> Findings:
        compares = self.scenario.has_treatment
        second = cohort.columns["a"] > 0 if compares else np.zeros(len(cohort.time), bool)
        competing = cohort.cause > 1 if cohort.cause is not None and self._effect.COUNTS_FAILURES else None
        table = event_table(cohort.time, cohort.event, second, cohort.starts, competing)
        summary = type(self._effect).SUMMARY(table, self._horizon)
        if compares:
            found = curves.difference(summary, self._effect.alternative, not self._effect.COUNTS_FAILURES)
        else:
            found = curves.level(summary)
        return replace(found, values={name: found.values[key] for name, key in zip(self.outputs or (), _KEYS)})


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The default horizon is the scenario's."""

    ADAPTER: ClassVar = EffectMethod
    NAME: ClassVar[str]
    SUMMARY: ClassVar[Callable[[EventTable, float], curves.ArmSummary]]
    TRUTH: ClassVar[Callable[[Scenario, float], Estimand]]
    COUNTS_FAILURES: ClassVar[bool] = False  # so that lower is better, and competing events are not censoring

    horizon: float | None = None
    alternative: Literal["two_sided", "benefit"] = "two_sided"


class RMST(Effect):
    NAME = "rmst"
    SUMMARY = curves.restricted_mean
    TRUTH = true_curves.restricted_mean


class Milestone(Effect):
    NAME = "survival"
    SUMMARY = curves.survival
    TRUTH = true_curves.survival


class CumulativeIncidence(Effect):
    NAME = "incidence"
    SUMMARY = curves.incidence
    TRUTH = true_curves.incidence
    COUNTS_FAILURES = True
