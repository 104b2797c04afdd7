"""Drawing a block of replicates, and applying methods to it. Every stream's seed comes from names."""

import errno
import os
import random
import warnings
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from simstudy.digests import seed_from
from simstudy.errors import FitTimeout
from simstudy.fits import kinds
from simstudy.fits.table import FAILED, FLAGGED, OK, Fits, Reasons
from simstudy.methods.method import BlockMethod, Method, SampleMethod
from simstudy.methods.sample import Sample
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.scenario import Scenario
from simstudy.sharing import sharing

MAX_CURVE = 100_000
FEWEST_FRESH_ROWS = 2_000
SHORT_OF_EVENTS = "the trial never reached its number of events"
_LONGEST_REASON = 300

Guard = Callable[[str, int], AbstractContextManager[Any]]  # around one method's fit of one replicate


class Attempt(NamedTuple):
    """One method on one sample."""

    status: int
    reason: str
    values: dict[str, float]
    curves: dict[str, np.ndarray]


class Block:
    """Some replicates of one cell. With `population`, the one replicate is a large and even sample."""

    def __init__(self, scenario: Scenario, n: int, seed: int, replicates: Sequence[int], population: bool) -> None:
        self.replicates = replicates
        self._scenario = scenario
        self._names = (seed, scenario.name, n)
        if population:
            self.cohort = scenario.truth.population(n)
        else:
            self.cohort = scenario.draw(n, [self._generator(replicate) for replicate in replicates])

    def _generator(self, *names: Any) -> np.random.Generator:
        return np.random.Generator(np.random.PCG64(seed_from(*self._names, *names)))

    def samples(self, index: int) -> Callable[[str, Scenario], Sample]:
        """Gives each method its view of one replicate, and seeds the global generators for methods that use them."""
        replicate = self.replicates[index]
        cohort = self.cohort.replicate(index)
        shared_seed = seed_from(*self._names, replicate, "shared") % 2**32

        @cache
        def draw_fresh() -> Cohort:
            return self._scenario.draw_fresh(
                max(self._names[2], FEWEST_FRESH_ROWS), self._generator(replicate, "fresh")
            )

        def sample_for(label: str, view: Scenario) -> Sample:
            own_seed = seed_from(*self._names, replicate, "method", label)
            np.random.seed(own_seed % 2**32)
            random.seed(own_seed)
            return Sample(view, cohort, replicate, shared_seed, own_seed, draw_fresh)

        return sample_for

    def apply(self, methods: dict[str, Method], guard: Guard) -> list[Fits]:
        """Methods of one sample take turns within each replicate, so that they can share their work."""
        each = {label: method for label, method in methods.items() if isinstance(method, SampleMethod)}
        attempts: dict[str, list[Attempt]] = {label: [] for label in each}
        for index, replicate in enumerate(self.replicates if each else ()):
            sample_for = self.samples(index)
            with sharing():
                for label, method in each.items():
                    attempts[label].append(attempt(method, sample_for(label, method.scenario), guard(label, replicate)))
        with sharing():
            return [
                self._from_findings(method)
                if isinstance(method, BlockMethod)
                else self._from_attempts(method, attempts[label])
                for label, method in methods.items()
            ]

    @cached_property
    def _facts(self) -> dict[str, np.ndarray]:
        cohort = self.cohort
        rows = np.maximum(np.diff(cohort.starts), 1)
        facts = {"censored": cohort.totals(cohort.censored) / rows, "events": 1.0 * cohort.totals(cohort.event)}
        # Something to know the sample by, when it is drawn again.
        facts["follow_up"] = np.add.reduceat(np.append(cohort.time, 0), cohort.starts)[:-1] / rows
        return facts if cohort.duration is None else facts | {"duration": cohort.duration}

    def _from_attempts(self, method: Method, attempts: list[Attempt]) -> Fits:
        names = dict.fromkeys(name for attempt in attempts for name in attempt.values)
        values = {name: np.array([attempt.values.get(name, np.nan) for attempt in attempts]) for name in names}
        curves: dict[str, dict[int, np.ndarray]] = {}
        for replicate, attempt in zip(self.replicates, attempts):
            for name, points in attempt.curves.items():
                curves.setdefault(name, {})[replicate] = points
        status = np.array([attempt.status for attempt in attempts], np.int8)
        outputs = kinds.by_name_rules(values, curves) if method.outputs is None else method.outputs
        return self._fits(status, [attempt.reason for attempt in attempts], values, curves, outputs)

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


def attempt(method: SampleMethod, sample: Sample, guard: AbstractContextManager[Any]) -> Attempt:
    """Apply a method. Whatever it raises becomes a failed fit, and whatever it warns of becomes a flag."""
    folder = os.getcwd()
    try:
        with guard, warnings.catch_warnings(record=True) as caught, np.errstate():
            warnings.simplefilter("always", RuntimeWarning)
            warnings.simplefilter("always", UserWarning)
            values, curves = _split(method(sample))
    except FitTimeout as timeout:
        return Attempt(FAILED, str(timeout), {}, {})
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # a full disk is no property of the method, and must not be stored as one
        return Attempt(FAILED, _one_line(f"{type(error).__name__}: {error}"), {}, {})
    finally:
        os.chdir(folder)

    heeded = (warning for warning in caught if issubclass(warning.category, RuntimeWarning | UserWarning))
    flags = sample.flags + [_one_line(f"{warning.category.__name__}: {warning.message}") for warning in heeded]
    missing = [name for name, value in values.items() if value != value]
    if missing:
        flags.insert(0, _one_line(f"returned NaN or infinity for {', '.join(missing)}"))
    reason = "; ".join(dict.fromkeys(flags))
    if len(missing) == len(values) and not curves:
        return Attempt(FAILED, reason, values, curves)
    return Attempt(FLAGGED if flags else OK, reason, values, curves)


def _split(results: Any) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """Numbers and curves. An infinite number is no result, unless it is a standard error or a limit."""
    results = results._asdict() if hasattr(results, "_asdict") else results
    if not hasattr(results, "items") or not len(results):
        raise TypeError(f"a method must return a dict of named numbers, not {results!r:.60}")
    values = {}
    curves = {}
    for key, result in results.items():
        name = str(key)
        array = np.asarray(result, float)
        if array.shape in ((), (1,)):
            value = array.item()
            values[name] = value if abs(value) < np.inf or kinds.is_part(name, results) else np.nan
        elif array.shape[1:] in ((), (2,)) and len(array) <= MAX_CURVE:
            curves[name] = array.copy() if array.ndim == 2 else np.column_stack([np.arange(len(array)), array])
        else:
            raise TypeError(f"'{name}' must be a number, or a curve of at most {MAX_CURVE:,} (x, y) rows")
    return values, curves


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_REASON]
