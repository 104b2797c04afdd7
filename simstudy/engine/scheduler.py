"""Feeding tasks to a backend."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from simstudy.engine.backends import Backend
from simstudy.engine.task import Outcome, Task, run_task
from simstudy.errors import RunError
from simstudy.fits.table import Fits

TASK_SECONDS = 0.3
WAIT_SECONDS = 1.0
MOST_REPLICATES_A_TASK = 10_000
MOST_CRASHES = 10
_GROWTH = 8  # of a task's size from one to the next, since a few replicates say little of the pace


class Pace(NamedTuple):
    seconds_a_row: float
    replicates: int  # that it was measured on


class Scheduler:
    """Task sizes follow the measured speed. No result depends on them, since seeds come from names.

    When a worker dies, the tasks that were in flight run again one at a time. A task that dies alone is
    halved until one fit is left, and a fit that twice kills its worker is recorded as failed.
    """

    def __init__(
        self, backend: Backend, keep: Callable[[Task, Outcome], None], tick: Callable[[], None] = lambda: None
    ) -> None:
        self._backend = backend
        self._keep = keep
        self._tick = tick
        self._paces: dict[tuple[str, ...], Pace] = {}
        self._suspects: deque[tuple[Task, int]] = deque()
        self._crashes = 0
        self._rows_left = 0  # summed over fits
        self._seconds_a_row = 0.0
        self._collected_at = time.monotonic()

    def run(self, jobs: Sequence[Task]) -> None:
        self._rows_left = sum(job.size * job.data.n for job in jobs)
        tasks = self._sized(jobs)
        flying: dict[Future[Outcome], tuple[Task, int | None]] = {}
        while True:
            if self._suspects and not flying:
                suspect, deaths = self._suspects.popleft()
                flying[self._backend.submit(run_task, suspect)] = (suspect, deaths)
            if not self._suspects and all(deaths is None for _, deaths in flying.values()):
                # The first task goes alone, so that only one process compiles the kernels.
                capacity = self._backend.capacity(self._seconds_left()) if self._paces else 1
                for task in islice(tasks, max(capacity - len(flying), 0)):
                    flying[self._backend.submit(run_task, task)] = (task, None)
            if not flying:
                return
            for future in wait(flying, WAIT_SECONDS, FIRST_COMPLETED).done:
                self._collect(future, *flying.pop(future))
            self._tick()

    def _seconds_left(self) -> float:
        """By the latest pace. Until there is one, a task that is slow to return is taken to be typical."""
        return self._rows_left * self._seconds_a_row or (time.monotonic() - self._collected_at) * bool(self._rows_left)

    def _sized(self, jobs: Sequence[Task]) -> Iterator[Task]:
        for job in jobs:
            left = job.replicates
            while left:
                size = 1
                pace = self._paces.get(_kind(job)) or self._paces.get(_kind(job)[1:])
                if pace:
                    affordable = TASK_SECONDS / (pace.seconds_a_row * job.data.n)
                    size = int(np.clip(affordable, 1, min(_GROWTH * pace.replicates, MOST_REPLICATES_A_TASK)))
                yield replace(job, replicates=left[:size])
                left = left[size:]

    def _collect(self, future: "Future[Outcome]", task: Task, deaths_alone: int | None) -> None:
        if future.cancelled():
            raise RunError("The connection to the cluster was lost.")
        try:
            outcome = future.result()
        except self._backend.deaths:
            self._investigate(task, deaths_alone)
            return
        rows = len(task.replicates) * task.data.n
        # The very first fit includes loading code, so it says nothing of how long the rest will take.
        self._seconds_a_row = outcome.seconds / rows / len(task.methods) if self._paces else 0.0
        self._rows_left -= rows * len(task.methods)
        earlier = self._paces.get(_kind(task)[1:], Pace(0, 1))
        pace = Pace(max(outcome.seconds, 1e-6) / rows, max(len(task.replicates), earlier.replicates))
        self._paces[_kind(task)] = self._paces[_kind(task)[1:]] = pace
        self._collected_at = time.monotonic()
        self._keep(task, outcome)

    def _investigate(self, task: Task, deaths_alone: int | None) -> None:
        half = len(task.replicates) // 2
        if deaths_alone is None:
            self._suspects.append((task, 0))
        elif half:
            self._suspects += [
                (replace(task, replicates=part), 0) for part in (task.replicates[:half], task.replicates[half:])
            ]
        elif len(task.methods) > 1:
            self._suspects += [(replace(task, methods=(method,)), 1) for method in task.methods]
        elif deaths_alone == 0:
            self._suspects.append((task, 1))
        else:
            self._record_death(task)

    def _record_death(self, task: Task) -> None:
        causes = (
            "a crash, or out of memory" if task.timeout is None else f"the timeout of {task.timeout:g} s, or a crash"
        )
        self._keep(task, Outcome([Fits.failed(task.replicates, f"its worker died ({causes})")], {}, 0.0))
        self._crashes += task.timeout is None
        if self._crashes == MOST_CRASHES:
            raise RunError(
                f"Stopped after {MOST_CRASHES} fits killed their workers, the last of '{task.methods[0].label}'."
            )


def _kind(task: Task) -> tuple[str, ...]:
    """The cell, and then its methods. A cell that has not been timed is taken to be like the last with those methods."""
    return (task.data.key, *(method.key for method in task.methods))


def in_order(backend: Backend | None, function: Callable[[Any], Any], arguments: Sequence[Any]) -> Iterator[Any]:
    """The function of each argument, from the backend or else from this process."""
    if backend is None:
        yield from map(function, arguments)
        return
    flying: deque[Future] = deque()
    started = time.monotonic()
    sent = 0
    for done in range(len(arguments)):
        # The first includes loading code, so it says nothing of how long the rest will take.
        started = time.monotonic() if done <= 1 else started
        seconds_left = (time.monotonic() - started) / max(done - 1, 1) * (len(arguments) - done)
        while sent < min(len(arguments), done + backend.capacity(seconds_left)):
            flying.append(backend.submit(function, arguments[sent]))
            sent += 1
        try:
            yield flying.popleft().result()
        except backend.deaths:
            raise RunError("A worker died while it was checking the study: a crash, or out of memory.") from None
