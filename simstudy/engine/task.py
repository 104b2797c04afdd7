"""What a worker does: draw some replicates of one cell, block by block, and apply methods to them."""

import random
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from simstudy.config.specs import DataSpec, MethodSpec
from simstudy.engine.attempts import isolated
from simstudy.engine.fitting import Block
from simstudy.engine.watchdog import Watchdog
from simstudy.errors import InputError
from simstudy.fits.table import Fits, concatenate
from simstudy.methods.binding import bind
from simstudy.methods.method import Method
from simstudy.methods.sample import Sample
from simstudy.plugins.code import Code
from simstudy.plugins.own_code import installation_digest
from simstudy.plugins.watching import Files
from simstudy.scenarios.calibration import build
from simstudy.scenarios.scenario import Scenario

BLOCK_ENTRIES = 2**15  # rows × columns of a block, which then stays in the processor's cache
_CELLS_KEPT = 3
_HEAP_KEPT_BYTES = 2**24
_ONE_AT_A_TIME = threading.RLock()  # global random state belongs to the whole process


@dataclass(frozen=True)
class Task:
    data: DataSpec
    parameters: dict[str, Any] | None  # the scenario's, with any that was solved for
    censoring_factor: float
    methods: tuple[MethodSpec, ...]
    replicates: Sequence[int]
    timeout: float | None = None
    installation: str = field(default_factory=installation_digest)

    @property
    def size(self) -> int:
        """In fits."""
        return len(self.replicates) * len(self.methods)


class Outcome(NamedTuple):
    fits: list[Fits]  # for each method
    files: dict[str, Files]  # that the scenario and each method have read, by their `code_key`
    seconds: float


class Bench:
    """A cell's scenario and methods, built once in each process. The scenario may come from a cell with another n."""

    def __init__(self, task: Task, others: Iterable["Bench"]) -> None:
        self._data = task.data
        spec = task.data.scenario
        self.codes: dict[str, Code] = {spec.code_key: spec.code}
        self._methods: dict[str, Method] = {}
        self.recipe = _recipe(task)
        built = [other.scenario for other in others if other.recipe == self.recipe and not spec.code.is_users]
        with spec.code.importing():
            config = spec.code.fill({**spec.config, "parameters": task.parameters})
            self.scenario: Scenario = built[0] if built else build(config, spec.rows, task.censoring_factor)

    def method(self, spec: MethodSpec) -> Method:
        if spec.key not in self._methods:
            code = self.codes.setdefault(spec.code_key, spec.code)
            with code.importing():
                self._methods[spec.key] = bind(spec.label, code.fill(spec.config), self.scenario, self._data.n)
        return self._methods[spec.key]

    def block(self, replicates: Sequence[int]) -> Block:
        with self.codes[self._data.scenario.code_key].running():
            return Block(self.scenario, self._data.n, self._data.seed, replicates, self._data.population)


def _recipe(task: Task) -> tuple[Any, ...]:
    """All that the task's scenario is built from."""
    spec = task.data.scenario
    return spec.code.workspace.token, spec.key, task.censoring_factor, repr(task.parameters)


_benches: dict[Any, Bench] = {}


@contextmanager
def prepared(task: Task) -> Iterator[Bench]:
    """The task's bench, on one BLAS thread, with the caller's global random state restored afterwards."""
    if task.installation != installation_digest():
        raise InputError("A worker has another version of simstudy than the driver. Install the same one on both.")
    with _ONE_AT_A_TIME:
        key = (_recipe(task), task.data.key)
        bench = _benches.pop(key, None) or Bench(task, _benches.values())
        _benches[key] = bench
        for earlier in list(_benches)[:-_CELLS_KEPT]:
            del _benches[earlier]
        for spec in task.methods:
            bench.method(spec)
        states = np.random.get_state(), random.getstate()
        try:
            with _thread_controller(len(sys.modules)).limit(limits=1):
                yield bench
        finally:
            np.random.set_state(states[0])
            random.setstate(states[1])


def run_task(task: Task) -> Outcome:
    _keep_freed_memory()
    data = task.data
    with prepared(task) as bench, Watchdog(f"scenario '{data.scenario.label}', n = {data.n}", task.timeout) as watchdog:
        methods: dict[str, Any] = {spec.label: bench.method(spec) for spec in task.methods}
        codes = {spec.label: bench.codes[spec.code_key] for spec in task.methods}

        def call(label: str, sample: Sample) -> Any:
            if methods[label].is_built_in:
                return watchdog.watch(label, sample.replicate, methods[label], sample)
            with codes[label].running(), isolated(sample):
                return watchdog.watch(label, sample.replicate, methods[label], sample)

        start = time.perf_counter()
        size = max(1, BLOCK_ENTRIES // (data.n * (1 + len(bench.scenario.covariates.names) // 4)))
        parts = (task.replicates[first : first + size] for first in range(0, len(task.replicates), size))
        blocks = [bench.block(replicates).apply(methods, call) for replicates in parts]
        files = {key: code.files() for key, code in bench.codes.items()}
        return Outcome([concatenate(fits) for fits in zip(*blocks)], files, time.perf_counter() - start)


def _keep_freed_memory() -> None:
    """glibc keeps about as much freed memory as the largest array that it has freed (see `man mallopt`).

    Until it has freed a large one, it returns each block's arrays to the system, and asking again doubles a trial's time.
    """
    np.empty(_HEAP_KEPT_BYTES, np.uint8)


@lru_cache(1)
def _thread_controller(modules_loaded: int) -> Any:
    """It sees only the libraries that are loaded, so it is made again when more are."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
