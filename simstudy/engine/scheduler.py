"""Feeding tasks to a backend, and saving their results as they come."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

import numpy as np

from simstudy.engine.backends import Backend
from simstudy.engine.store import Store
from simstudy.engine.task import Fit, Outcome, Task
from simstudy.errors import RunError

TASK_SECONDS = 0.3
SAVE_SECONDS = 2.0
MOST_REPLICATES_A_TASK = 2_000
MOST_CRASHES = 10


class Scheduler:
    """Task sizes follow the measured speed. No result depends on them, since seeds come from names.

    When a worker dies, the tasks that were in flight run again one at a time. A task that dies alone is
    halved until one fit is left, and a fit that twice kills its worker is recorded as failed.
    """

    def __init__(self, backend: Backend, store: Store, advance: Callable[[int], None]) -> None:
        self.backend, self.store, self.advance = backend, store, advance
        self._pace: dict[tuple[str, ...], float] = {}  # seconds a replicate
        self._unsaved: dict[tuple[str, str], dict[int, list[Fit]]] = defaultdict(dict)
        self._touched: set[tuple[str, str]] = set()
        self._suspects: deque[tuple[Task, int]] = deque()
        self._crashes = 0

    def run(self, jobs: Iterable[Task]) -> None:
        tasks, saved = self._sized(jobs), time.monotonic()
        flying: dict[Future[Outcome], tuple[Task, int | None]] = {}
        try:
            while True:
                if self._suspects and not flying:
                    suspect, deaths = self._suspects.popleft()
                    flying[self.backend.submit(suspect)] = (suspect, deaths)
                alone = self._suspects or any(deaths is not None for _, deaths in flying.values())
                # The first task goes alone too, so that only one process compiles the kernels.
                capacity = 0 if alone else self.backend.capacity() if self._pace else 1
                while len(flying) < capacity and (task := next(tasks, None)):
                    flying[self.backend.submit(task)] = (task, None)
                if not flying:
                    break
                for future in wait(flying, SAVE_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future, *flying.pop(future))
                if time.monotonic() - saved > SAVE_SECONDS:
                    self._save()
                    saved = time.monotonic()
        finally:
            self._save()
        while self._touched:
            self.store.compact(*self._touched.pop())

    def _sized(self, jobs: Iterable[Task]) -> Iterator[Task]:
        for job in jobs:
            left, kind = job.replicates, _kind(job)
            while left:
                size = int(np.clip(TASK_SECONDS / self._pace.get(kind, np.inf), 1, MOST_REPLICATES_A_TASK))
                yield replace(job, replicates=left[:size])
                left = left[size:]

    def _collect(self, future: "Future[Outcome]", task: Task, deaths_alone: int | None) -> None:
        if future.cancelled():
            raise RunError("The connection to the cluster was lost.")
        try:
            outcome = future.result()
        except self.backend.deaths:
            self._investigate(task, deaths_alone)
        else:
            self._pace[_kind(task)] = max(outcome.seconds, 1e-6) / len(task.replicates)
            self._keep(task, outcome.fits)

    def _investigate(self, task: Task, deaths_alone: int | None) -> None:
        replicates, methods = task.replicates, task.methods
        if deaths_alone is None:
            self._suspects.append((task, 0))
        elif half := len(replicates) // 2:
            self._suspects += [
                (replace(task, replicates=part), 0) for part in (replicates[:half], replicates[half:])
            ]
        elif len(methods) > 1:
            self._suspects += [(replace(task, methods=(method,)), 1) for method in methods]
        elif deaths_alone == 0:
            self._suspects.append((task, 1))
        else:
            self._keep(task, [[Fit("failed", "its worker died (a crash, or out of memory)", np.nan, {}, {})]])
            self._crashes += 1
            if self._crashes == MOST_CRASHES:
                raise RunError(
                    f"Stopped after {MOST_CRASHES} fits killed their workers, the last of '{methods[0].label}'."
                )

    def _keep(self, task: Task, fits: list[list[Fit]]) -> None:
        data = task.data.key
        for method, rows in zip(task.methods, fits):
            self._unsaved[data, method.key][task.replicates.start] = rows
        self.advance(task.size)

    def _save(self) -> None:
        for place, blocks in list(self._unsaved.items()):
            while blocks:
                first = min(blocks)
                rows = list(blocks.pop(first))
                while first + len(rows) in blocks:
                    rows += blocks.pop(first + len(rows))
                self.store.append(*place, first, rows)
            self._touched.add(place)
            del self._unsaved[place]


def _kind(task: Task) -> tuple[str, ...]:
    return (task.data.key, *(method.key for method in task.methods))
