"""Running a plan: find what is not stored, compute it, and record what the run covers."""

import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from simstudy.config.claims import Claim
from simstudy.config.specs import DataSpec, MethodSpec
from simstudy.config.study import RUN_KEYS
from simstudy.config.vocabulary import choose_primary
from simstudy.engine import manifest, provenance, verification
from simstudy.engine.backends import Backend
from simstudy.engine.ledger import Ledger
from simstudy.engine.plan import Cell, Plan
from simstudy.engine.preparation import Order, Record, prepare
from simstudy.engine.saving import Saver
from simstudy.engine.scheduler import Scheduler, in_order
from simstudy.engine.store import Store
from simstudy.engine.task import Task
from simstudy.errors import InputError, UnknownNameError
from simstudy.evaluation.intervals import Z_95, binomial_interval, mean_and_error
from simstudy.files import side_by_side, to_json
from simstudy.fits.table import FAILED, SAMPLE_FACTS, Fits

TABLES = ["summary.csv", "differences.csv", "problems.csv", "truth.csv", "claims.csv"]
_GROWTH = 1.5  # of the number of replicates, between two checks of precision


class Progress(Protocol):
    def expect(self, study: str, fits: int) -> None: ...

    def advance(self, fits: int) -> None: ...

    def say(self, message: str) -> None: ...


class Run:
    """Making one checks the whole plan, on the `checker` if one is given, and writes nothing. `execute` does the work."""

    def __init__(self, plan: Plan, checker: Backend | None = None) -> None:
        self.plan = plan
        self.study = plan.study
        self.shown_folder = Path(self.study.out, "results", self.study.name)
        self.folder = self.shown_folder.absolute()  # whatever a method does to the current folder
        if any(folder.is_file() for folder in (self.folder, *self.folder.parents)):
            raise InputError(f"Results cannot go in {self.folder}, because part of that path is a file.")
        manifest.read_manifest(self.folder)
        self.store = Store(self.folder)
        self.ledger = Ledger(self.store.folder)
        self.counts = [self.study.min_replicates if self.study.target_mcse else self.study.replicates] * len(plan.cells)
        self.computed = 0
        self.retried = 0
        self._checker = checker
        self._prepared: dict[tuple[str, ...], Record] = {}
        self._prepare()
        if None not in self._declared_results():
            self._check_measures([])

    @cached_property
    def _provenance(self) -> dict[str, Any]:
        return provenance.describe(self.plan, self.folder)

    def _wanted(self) -> list[tuple[Cell, int]]:
        limits = {(c.limit.data.key, *(m.key for m in c.methods)): c.limit for c in self.plan.cells if c.limit}
        return [*zip(self.plan.cells, self.counts), *((limit, 1) for limit in limits.values())]

    def place(self, cell: Cell, method: MethodSpec) -> tuple[str, str]:
        return self.ledger.data_key(cell.data), self.ledger.method_key(method)

    def _prepare(self) -> None:
        """Only what has no record in the store is solved and checked."""
        places: dict[Order, tuple[str, ...]] = {}
        for cell, _ in self._wanted():
            places[Order(cell.data)] = (self.ledger.data_key(cell.data),)
            places |= {Order(cell.data, method): self.place(cell, method) for method in cell.methods}
        self._records = {order.key: self.store.about(*place) for order, place in places.items()}
        batches: dict[str, list[Order]] = {}  # by scenario, whose cells share much of the work
        for order in {order.key: order for order in places}.values():
            if not self._records[order.key] and order.key not in self._prepared:
                batches.setdefault(order.data.scenario.key, []).append(order)
        for records in in_order(self._checker, prepare, list(batches.values())):
            self._prepared |= records
        self._records = {key: stored or self._prepared[key] for key, stored in self._records.items()}

    def data_record(self, data: DataSpec) -> Record:
        return self._records[Order(data).key]

    def _method_record(self, cell: Cell, method: MethodSpec) -> Record:
        return self._records[Order(cell.data, method).key]

    def task(self, cell: Cell, methods: tuple[MethodSpec, ...], replicates: Sequence[int]) -> Task:
        # Only solved numbers come from the folder. Anything that names code comes from the study.
        record = self.data_record(cell.data)
        solved = {name: float(value) for name, value in record["solved"].items()}
        parameters = (cell.data.scenario.config.get("parameters") or {}) | solved
        return Task(cell.data, parameters, float(record["censoring_factor"]), methods, replicates, self.study.timeout)

    def jobs(self, wanted: Iterable[tuple[Cell, int]] | None = None) -> list[Task]:
        """What is still to compute, with the methods that lack the same replicates kept together."""
        needs: dict[str, tuple[Cell, dict[str, tuple[MethodSpec, int]]]] = {}
        for cell, count in self._wanted() if wanted is None else wanted:
            methods = needs.setdefault(cell.data.key, (cell, {}))[1]
            methods |= {m.key: (m, max(count, methods.get(m.key, (m, 0))[1])) for m in cell.methods}
        jobs = []
        for cell, methods in needs.values():
            gaps = [
                (method, self.store.missing(*self.place(cell, method), count)) for method, count in methods.values()
            ]
            edges = sorted({edge for _, ranges in gaps for gap in ranges for edge in (gap.start, gap.stop)})
            for start, stop in pairwise(edges):
                lacking = [method for method, ranges in gaps if any(start in gap for gap in ranges)]
                jobs += [self.task(cell, group, range(start, stop)) for group in _with_distinct_labels(lacking)]
        return jobs

    def _retries(self) -> list[Task]:
        most = self.study.max_replicates if self.study.target_mcse else max(self.counts)
        places = {self.place(cell, method): (cell, method) for cell, _ in self._wanted() for method in cell.methods}
        tasks = []
        for place, (cell, method) in places.items():
            fits = self.store.read(*place, most)
            failed = fits.replicate[fits.status == FAILED].tolist()
            tasks += [self.task(cell, (method,), failed)] if failed else []
        return tasks

    def execute(self, backend: Backend, progress: Progress, record: bool = True) -> None:
        """Call it while the folder is locked. Without `record`, the folder goes on describing its latest run."""
        backend.admit(self.plan.members)
        self._verify(backend, progress)
        if record:
            self._set_earlier_run_aside(progress)
        retries = self._retries()
        describe = self._write_manifest if record else lambda complete: None

        if self.jobs():
            describe(False)
        self._describe_places()
        self._try_first_replicates(backend, progress)
        self.retried = self._compute(retries, backend, progress, amends=True)
        while True:
            jobs = self.jobs()
            if jobs:
                describe(False)
                self.computed += self._compute(jobs, backend, progress)
            counts = [self._next_count(cell, count) for cell, count in zip(self.plan.cells, self.counts)]
            if counts == self.counts:
                return describe(True)
            self.counts = counts

    def _verify(self, backend: Backend, progress: Progress) -> None:
        """Renew whatever has changed, and say why anything that was stored is computed again."""
        earlier = manifest.read_manifest(self.folder)
        reasons = provenance.changes(earlier, self.plan) if earlier else {}
        if any(member.code.is_users for member in self.plan.members):
            self.ledger = Ledger(self.store.folder)  # a run that held the lock may have added to it
            changes = list(verification.changed_files(self.plan.members, self.ledger, backend))
            self._renew(changes)
            cells = [cell for cell, _ in self._wanted()]
            unseen = verification.changed_results(cells, self.store, self.ledger, backend, self.task)
            self._renew(unseen)
            reasons |= {provenance.member_name(member): reason for member, reason in changes + unseen}
        due = {provenance.member_name(member) for job in self.jobs() for member in (job.data.scenario, *job.methods)}
        for reason in dict.fromkeys(reasons.values()):
            names = [name for name in reasons if reasons[name] == reason and name in due]
            if names:
                progress.say(f"Recomputing {', '.join(names)}: {reason}.")

    def _renew(self, changes: list[verification.Change]) -> None:
        for member, _ in changes:
            self.ledger.renew(member)
        self._prepare()

    def _set_earlier_run_aside(self, progress: Progress) -> None:
        earlier = manifest.read_manifest(self.folder)
        if earlier and not manifest.covers_the_same(earlier, json.loads(to_json(self._manifest(False)))):
            kept = manifest.set_aside(self.folder, TABLES)
            progress.say(f"The earlier run's tables are now in {self.shown_folder / kept.relative_to(self.folder)}.")

    def _compute(self, jobs: list[Task], backend: Backend, progress: Progress, amends: bool = False) -> int:
        fits = sum(job.size for job in jobs)
        if fits:
            progress.expect(self.study.name, fits)
            saver = Saver(self.store, self.ledger, progress.advance, amends)
            try:
                Scheduler(backend, saver.keep, saver.tick).run(jobs)
            finally:
                saver.save()
            saver.tidy()
        return fits

    def _measures_asked_for(self) -> dict[str, str]:
        """Each with where it is named. They need not exist if the run leaves methods out."""
        if any(re.fullmatch(r"\+*methods?|~methods?(\.[^.]+)?", key) for key in self.plan.request.overrides):
            return {}
        claims = [Claim.parse(*item) for item in self.study.claims.items()]
        asked = {measure: f"measure (in claim '{claim.name}')" for claim in claims for measure in claim.measures}
        return asked | ({self.study.primary: "primary measure"} if self.study.primary else {})

    def _declared_results(self) -> list[list[str] | None]:
        return [self._method_record(cell, method)["results"] for cell, _ in self._wanted() for method in cell.methods]

    def _check_measures(self, returned: Iterable[str]) -> None:
        known = {*returned, *(name for names in self._declared_results() for name in names or ())}
        for measure, place in self._measures_asked_for().items():
            if measure not in known and (measure not in SAMPLE_FACTS or measure == self.study.primary):
                raise UnknownNameError.among(place, measure, sorted(known))

    def _try_first_replicates(self, backend: Backend, progress: Progress) -> None:
        """Only running a function shows what it returns, so a misspelt measure is refused after one replicate."""
        if not self._measures_asked_for():
            return
        undeclared = {
            (cell.labels["scenario"], method.key): (cell, method)
            for cell in reversed(self.plan.cells)
            for method in cell.methods
            if self._method_record(cell, method)["results"] is None
        }
        first = [(Cell(cell.labels, cell.data, (method,)), 1) for cell, method in undeclared.values()]
        self.computed += self._compute(self.jobs(first), backend, progress)
        stored = [self.read(cell, method, self.counts[0]) for cell, method in undeclared.values()]
        if all(fits.values or fits.curves for fits in stored):
            self._check_measures(name for fits in stored for name in fits.values)

    def read(self, cell: Cell, method: MethodSpec, count: int) -> Fits:
        return self.store.read(*self.place(cell, method), count).with_decisions(self.study.alpha)

    def _next_count(self, cell: Cell, count: int) -> int:
        """Precision is checked at fixed counts, each half as large again, so the stopping point is reproducible."""
        if not self.study.target_mcse or count >= self.study.max_replicates:
            return count
        stored = [self.read(cell, method, count) for method in cell.methods]
        primary = choose_primary(self.study.primary, [name for fits in stored for name in fits.values])
        usable = [fits for fits in stored if np.isfinite(fits.values.get(primary, np.nan)).any()]
        if all(_precision(fits, primary) <= self.study.target_mcse for fits in usable):
            return count
        return min(math.ceil(_GROWTH * count), self.study.max_replicates)

    def _describe_places(self) -> None:
        self.ledger.save()
        records: dict[tuple[str, ...], Record] = {}
        for cell, _ in self._wanted():
            records[self.ledger.data_key(cell.data),] = self.data_record(cell.data)
            for method in cell.methods:
                records[self.place(cell, method)] = self._method_record(cell, method)
        side_by_side(partial(self.store.describe, record, *place) for place, record in records.items())

    def _write_manifest(self, complete: bool) -> None:
        manifest.write_manifest(self.folder, self._manifest(complete))

    def _manifest(self, complete: bool) -> manifest.Manifest:
        return {
            "complete": complete,
            "seed": self.study.seed,
            **self._provenance,
            "study": {key: value for key, value in asdict(self.study).items() if key not in RUN_KEYS},
            "cells": [self._cell_record(cell, count) for cell, count in zip(self.plan.cells, self.counts)],
        }

    def _cell_record(self, cell: Cell, count: int) -> dict[str, Any]:
        facts = self.data_record(cell.data)["facts"]
        own_rate = round(facts["censoring"], 3) if "censoring" in facts else None
        records = {method.label: self._method_record(cell, method) for method in cell.methods}
        return {
            "labels": {**cell.labels, "censoring": own_rate if cell.data.censoring is None else cell.data.censoring},
            "own_censoring": cell.data.censoring is None,
            "data": self.ledger.data_key(cell.data),
            "methods": {method.label: self.ledger.method_key(method) for method in cell.methods},
            "replicates": count,
            "facts": facts,
            "about": {
                label: {key: record[key] for key in ("estimands", "scales", "note")}
                for label, record in records.items()
            },
            "limit": cell.limit and self.ledger.data_key(cell.limit.data),
        }


def _with_distinct_labels(methods: list[MethodSpec]) -> list[tuple[MethodSpec, ...]]:
    """Cells that sweep a method's setting share their samples, but a task can hold each label only once."""
    groups: list[dict[str, MethodSpec]] = []
    for method in methods:
        if not groups or method.label in groups[-1]:
            groups.append({})
        groups[-1][method.label] = method
    return [tuple(group.values()) for group in groups]


def _precision(fits: Fits, measure: str) -> float:
    """The Monte Carlo standard error or, for a proportion, the one that its binomial interval implies."""
    if fits.outputs[measure].kind != "proportion":
        return mean_and_error(fits.values[measure])[2]
    _, lower, upper = binomial_interval(fits.values[measure])
    return (upper - lower) / (2 * Z_95)
