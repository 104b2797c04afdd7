"""What a worker does: draw some replicates of one cell, and apply methods to each."""

import errno
import json
import random
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simstudy.config.plugins import Code
from simstudy.engine.fingerprint import NUMERICS, seed_from, source_digest
from simstudy.engine.plan import Data, Method
from simstudy.errors import InputError
from simstudy.sharing import sharing

if TYPE_CHECKING:
    from simstudy.methods.sample import Sample
    from simstudy.scenarios.scenario import Scenario, Subjects

MAX_CURVE = 100_000
_ONE_AT_A_TIME = threading.RLock()  # global random state and plug-in modules belong to the whole process


class Fit(NamedTuple):
    """One method on one replicate. `status` is "ok", "flagged" or "failed"."""

    status: str
    reason: str
    censored: float
    values: dict[str, float]
    curves: dict[str, np.ndarray]


@dataclass(frozen=True)
class Task:
    data: Data
    settled: tuple[str, float]  # the scenario's config with its solved parameter, and its censoring factor
    methods: tuple[Method, ...]
    replicates: range
    code: Code
    numerics: str

    @property
    def size(self) -> int:
        """In fits."""
        return len(self.replicates) * len(self.methods)


class Outcome(NamedTuple):
    fits: list[list[Fit]]  # by method, then replicate
    seconds: float


def run_task(task: Task) -> Outcome:
    from simstudy.methods.binding import bind

    with prepared(task) as scenario:
        methods = [bind(method.label, method.config, scenario, task.data.n) for method in task.methods]
        start, fits = time.perf_counter(), list[list[Fit]]([] for _ in methods)
        for replicate in task.replicates:
            subjects = draw(scenario, task.data, replicate)
            censored = np.count_nonzero(subjects.censored) / task.data.n
            with sharing():
                for method, function, rows in zip(task.methods, methods, fits):
                    rows.append(
                        attempt(
                            function, sample_for(scenario, subjects, task.data, replicate, method), censored
                        )
                    )
        return Outcome(fits, time.perf_counter() - start)


@contextmanager
def prepared(task: Task) -> Iterator["Scenario"]:
    """The task's scenario, on one BLAS thread, with the caller's global random state restored afterwards."""
    if task.numerics != source_digest(*NUMERICS):
        raise InputError(
            "A worker has another version of simstudy than the driver. Install the same one on both."
        )
    with _ONE_AT_A_TIME:
        task.code.activate()
        scenario = _scenario(*task.settled, task.data.code)
        states = np.random.get_state(), random.getstate()
        try:
            with thread_controller().limit(limits=1):
                yield scenario
        finally:
            np.random.set_state(states[0])
            random.setstate(states[1])


def draw(scenario: "Scenario", data: Data, replicate: int) -> "Subjects":
    if data.population:
        return scenario.truth.population(data.n)
    return scenario.draw(
        data.n, np.random.default_rng(seed_from(data.seed, scenario.name, data.n, replicate))
    )


def sample_for(
    scenario: "Scenario", subjects: "Subjects", data: Data, replicate: int, method: Method
) -> "Sample":
    """The method's view of a replicate. The global generators are seeded too, for methods that use them."""
    from simstudy.methods.sample import Sample

    names = (data.seed, scenario.name, data.n, replicate)
    own_seed = seed_from(*names, "method", method.label)
    np.random.seed(own_seed % 2**32)
    random.seed(own_seed)
    return Sample(scenario, subjects, replicate, seed_from(*names, "shared") % 2**32, own_seed)


def attempt(function: Any, sample: "Sample", censored: float) -> Fit:
    """Apply a method. Whatever it raises becomes a failed fit, and whatever it warns of becomes a flag."""
    try:
        with warnings.catch_warnings(record=True) as caught, np.errstate():
            warnings.simplefilter("always", RuntimeWarning)
            warnings.simplefilter("always", UserWarning)
            values, curves = _split(function(sample))
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # a full disk is no property of the method, and must not be stored as one
        return Fit("failed", _one_line(f"{type(error).__name__}: {error}"), censored, {}, {})
    flags = sample.flags + [
        _one_line(f"{w.category.__name__}: {w.message}")
        for w in caught
        if issubclass(w.category, RuntimeWarning | UserWarning)
    ]
    missing = [name for name, value in values.items() if value != value]
    if missing:
        flags.insert(0, _one_line(f"returned NaN or infinity for {', '.join(missing)}"))
    status = "failed" if len(missing) == len(values) and not curves else "flagged" if flags else "ok"
    return Fit(status, "; ".join(dict.fromkeys(flags)), censored, values, curves)


def _split(results: Any) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    results = results._asdict() if hasattr(results, "_asdict") else results
    if not hasattr(results, "items") or not len(results):
        raise TypeError(f"a method must return a dict of named numbers, not {results!r:.60}")
    values, curves = {}, {}
    for name, result in results.items():
        array = np.asarray(result, float)
        if array.shape in ((), (1,)):
            values[str(name)] = value if abs(value := array.item()) < np.inf else np.nan
        elif array.shape[1:] in ((), (2,)) and len(array) <= MAX_CURVE:
            curves[str(name)] = (
                array.copy() if array.ndim == 2 else np.column_stack([np.arange(len(array)), array])
            )
        else:
            raise TypeError(f"'{name}' must be a number, or a curve of at most {MAX_CURVE:,} (x, y) rows")
    return values, curves


def _one_line(text: str) -> str:
    return " ".join(text.split())[:300]


@lru_cache(4)
def _scenario(config: str, censoring_factor: float, code: str) -> "Scenario":
    from simstudy.scenarios.scenario import Scenario

    return Scenario(json.loads(config), censoring_factor)


@cache
def thread_controller() -> Any:
    from threadpoolctl import ThreadpoolController

    import simstudy.methods.binding  # noqa: F401  The controller only sees libraries that are already loaded.

    return ThreadpoolController()
