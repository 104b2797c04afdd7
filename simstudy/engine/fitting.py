"""Drawing a block of replicates, and applying methods to it. Every stream's seed comes from names."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simstudy.engine.attempts import Attempt, Call, attempt, recorded_warnings
from simstudy.fits import kinds
from simstudy.fits.table import FAILED, FLAGGED, OK, Fits, Reasons
from simstudy.methods.method import BlockMethod, Method, SampleMethod
from simstudy.methods.replicate import Replicate
from simstudy.methods.sample import Sample
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.streams import streams
from simstudy.sharing import sharing

SHORT_OF_EVENTS = "the trial never reached its number of events"


class Block:
    """Some replicates of one cell. With `population`, the one replicate is a large and even sample."""

    def __init__(self, scenario: Scenario, n: int, seed: int, replicates: Sequence[int], population: bool) -> None:
        self.replicates = replicates
        self._scenario = scenario
        self._names = (seed, scenario.name, n)
        if population:
            self.cohort = scenario.truth.population(n)
        else:
            self.cohort = scenario.draw(n, streams([(*self._names, replicate) for replicate in replicates]))

    def replicate(self, index: int) -> Replicate:
        return Replicate(self._scenario, self.cohort.replicate(index), *self._names, self.replicates[index])

    def apply(self, methods: dict[str, Method], call: Call) -> list[Fits]:
        by_sample = {label: method for label, method in methods.items() if isinstance(method, SampleMethod)}
        attempts = self._attempts(by_sample, call)
        with sharing():
            return [
                self._from_findings(method)
                if isinstance(method, BlockMethod)
                else self._from_attempts(method, attempts[label])
                for label, method in methods.items()
            ]

    def _attempts(self, methods: dict[str, SampleMethod], call: Call) -> dict[str, list[Attempt]]:
        """Methods take turns within each replicate, so that they can share their work."""
        attempts: dict[str, list[Attempt]] = {label: [] for label in methods}
        with recorded_warnings() as caught:
            for index in range(len(self.replicates) if methods else 0):
                replicate = self.replicate(index)
                with sharing():
                    for label, method in methods.items():
                        sample = Sample(method.scenario, replicate, label)
                        attempts[label].append(attempt(call, label, sample, caught))
        return attempts

    @cached_property
    def _facts(self) -> dict[str, np.ndarray]:
        cohort = self.cohort
        rows = np.maximum(np.diff(cohort.starts), 1)
        facts = {"censored": cohort.totals(cohort.censored) / rows, "events": cohort.totals(cohort.event)}
        # Something to know the sample by, when it is drawn again.
        facts["follow_up"] = cohort.totals(cohort.time) / rows
        return facts if cohort.duration is None else facts | {"duration": cohort.duration}

    def _from_attempts(self, method: Method, attempts: list[Attempt]) -> Fits:
        names = dict.fromkeys(name for tried in attempts for name in tried.values)
        values = {name: np.array([tried.values.get(name, np.nan) for tried in attempts]) for name in names}
        curves: dict[str, dict[int, np.ndarray]] = {}
        for replicate, tried in zip(self.replicates, attempts):
            for name, points in tried.curves.items():
                curves.setdefault(name, {})[replicate] = points
        status = np.array([tried.status for tried in attempts], np.int8)
        outputs = kinds.by_name_rules(values, curves) if method.outputs is None else method.outputs
        return self._fits(status, [tried.reason for tried in attempts], values, curves, outputs)

    def _from_findings(self, method: BlockMethod) -> Fits:
        with np.errstate(all="ignore"):
            findings = method(method.scenario.seen(self.cohort))
        status = np.full(len(self.replicates), OK, np.int8)
        reasons = [""] * len(status)
        for reason, holds in findings.flags.items():
            _flag(status, reasons, holds, reason)
        for reason, holds in reversed(findings.failures.items()):
            for index in np.flatnonzero(holds):
                status[index] = FAILED
                reasons[index] = reason
        values = {name: np.where(status == FAILED, np.nan, column) for name, column in findings.values.items()}
        return self._fits(status, reasons, values, {}, method.outputs or {})

    def _fits(self, status: np.ndarray, reasons: list[str], values: Any, curves: Any, outputs: kinds.Outputs) -> Fits:
        if self.cohort.short_of_events is not None:
            _flag(status, reasons, self.cohort.short_of_events & (status != FAILED), SHORT_OF_EVENTS)
        return Fits(
            np.array(self.replicates, np.int64), status, Reasons.of(reasons), self._facts, values, curves, outputs
        )


def _flag(status: np.ndarray, reasons: list[str], holds: np.ndarray, reason: str) -> None:
    for index in np.flatnonzero(holds):
        status[index] = FLAGGED
        reasons[index] = f"{reasons[index]}; {reason}" if reasons[index] else reason
