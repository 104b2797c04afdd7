"""Running a plan: find what is not stored, compute it, and record what the run covers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import pairwise
from json import dumps
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from filelock import FileLock, Timeout

from simstudy.config.study import RUN_KEYS
from simstudy.engine import provenance
from simstudy.engine.backends import Backend
from simstudy.engine.fingerprint import NUMERICS, source_digest
from simstudy.engine.plan import Cell, Data, Method, Plan
from simstudy.engine.preparation import check_primary, prepare
from simstudy.engine.scheduler import Scheduler
from simstudy.engine.statistics import choose_primary, mean_and_error
from simstudy.engine.store import FORMAT_VERSION, Store
from simstudy.engine.task import Task
from simstudy.errors import InputError
from simstudy.files import to_json, write_json


class Progress(Protocol):
    def expect(self, study: str, fits: int) -> None: ...

    def advance(self, fits: int) -> None: ...

    def say(self, message: str) -> None: ...


class Run:
    """Making one checks the whole plan and writes nothing. `execute` then does the work."""

    def __init__(self, plan: Plan, backend: Backend | None = None) -> None:
        self.plan, self.study = plan, plan.study
        self.store = Store(Path(self.study.out, "results", self.study.name))
        if any(folder.is_file() for folder in (self.store.folder, *self.store.folder.parents)):
            raise InputError(
                f"Results cannot go in {self.store.folder}, because part of that path is a file."
            )
        self.store.manifest()
        first = self.study.min_replicates if self.study.target_mcse else self.study.replicates
        self.counts = [first] * len(plan.cells)
        self.about = {cell.data.key: self.store.about(cell.data.key) for cell, _ in self._wanted()}
        unchecked = [
            cell
            for cell, count in self._wanted()
            if self.about[cell.data.key] is None
            or any(self.store.missing(cell.data.key, method.key, count) for method in cell.methods)
        ]
        if unchecked and backend:
            backend.start()  # workers load while the plan is checked
        self.about |= prepare(plan, unchecked)
        self.computed = 0

    def _wanted(self) -> list[tuple[Cell, int]]:
        limits = {
            (c.limit.data.key, *(m.key for m in c.methods)): c.limit for c in self.plan.cells if c.limit
        }
        return [*zip(self.plan.cells, self.counts), *((limit, 1) for limit in limits.values())]

    def jobs(self) -> list[Task]:
        """What is still to compute, with the methods that lack the same replicates kept together."""
        needs: dict[str, tuple[Data, dict[str, tuple[Method, int]]]] = {}
        for cell, count in self._wanted():
            methods = needs.setdefault(cell.data.key, (cell.data, {}))[1]
            methods |= {m.key: (m, max(count, methods.get(m.key, (m, 0))[1])) for m in cell.methods}
        jobs = []
        for key, (data, methods) in needs.items():
            gaps = [
                (method, self.store.missing(key, method.key, count)) for method, count in methods.values()
            ]
            edges = sorted({edge for _, ranges in gaps for gap in ranges for edge in (gap.start, gap.stop)})
            for start, stop in pairwise(edges):
                if lacking := tuple(method for method, ranges in gaps if any(start in gap for gap in ranges)):
                    jobs.append(self.task(data, lacking, range(start, stop)))
        return jobs

    def task(self, data: Data, methods: tuple[Method, ...], replicates: range) -> Task:
        # Only solved numbers come from the folder. Anything that names code comes from the study.
        about = self.about[data.key]
        scenario = {**data.scenario, "parameters": about["scenario"].get("parameters")}
        settled = (dumps(scenario), float(about["censoring_factor"]))
        return Task(data, settled, methods, replicates, self.plan.code, source_digest(*NUMERICS))

    def execute(self, backend: Backend, progress: Progress) -> None:
        """Call within `locked`."""
        scheduler = Scheduler(backend, self.store, progress.advance)
        while True:
            if jobs := self.jobs():
                self._record(jobs)
                fits = sum(job.size for job in jobs)
                progress.expect(self.study.name, fits)
                scheduler.run(jobs)
                self.computed += fits
            counts = [self._next_count(cell, count) for cell, count in zip(self.plan.cells, self.counts)]
            if counts == self.counts:
                return self._record([])
            self.counts = counts

    def _next_count(self, cell: Cell, count: int) -> int:
        """Precision is checked at fixed counts, each half as large again, so the stopping point is reproducible."""
        if not self.study.target_mcse or count >= self.study.max_replicates:
            return count
        values = [self.store.read(cell.data.key, method.key, count).values for method in cell.methods]
        names = [name for measures in values for name in measures]
        if names:
            check_primary(self.plan, set(names))
        primary = choose_primary(self.study.primary, names)
        usable = [
            measures[primary] for measures in values if np.isfinite(measures.get(primary, np.nan)).any()
        ]
        if all(mean_and_error(x)[2] <= self.study.target_mcse for x in usable):
            return count
        return min(math.ceil(1.5 * count), self.study.max_replicates)

    def _record(self, jobs: list[Task]) -> None:
        versions = provenance.versions(self.plan)
        manifest = {
            "format_version": FORMAT_VERSION,
            "complete": not jobs,
            "command": provenance.command(self.plan.request),
            "seed": self.study.seed,
            "versions": versions,
            "study": {key: value for key, value in asdict(self.study).items() if key not in RUN_KEYS},
            "cells": [self._cell_record(cell, count) for cell, count in zip(self.plan.cells, self.counts)],
        }
        path = self.store.manifest_path
        if not path.exists() or path.read_text(encoding="utf-8") != to_json(manifest):
            write_json(path, manifest)
        for job in jobs:
            self.store.describe(self.about[job.data.key], job.data.key)
            for method in job.methods:
                about = {"label": method.label, "config": method.config, "versions": versions}
                self.store.describe(about, job.data.key, method.key)

    def _cell_record(self, cell: Cell, count: int) -> dict[str, Any]:
        truth = self.about[cell.data.key]["truth"]
        rate = round(truth["facts"]["censoring"], 3) if cell.data.censoring is None else cell.data.censoring
        return {
            "labels": {**cell.labels, "censoring": rate},
            "own_censoring": cell.data.censoring is None,
            "data": cell.data.key,
            "methods": {method.label: method.key for method in cell.methods},
            "replicates": count,
            "truth": truth,
            "limit": cell.limit and cell.limit.data.key,
        }


@contextmanager
def locked(folder: Path, progress: Progress) -> Iterator[None]:
    """Hold a folder against other runs. The system frees the lock if this process is killed."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress.say(f"Another run is using {folder}. Waiting for it to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
