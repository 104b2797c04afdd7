"""One method on one sample, and what is kept of all that it returns, raises or warns of."""

import errno
import math
import os
import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from simstudy.errors import FitTimeout
from simstudy.fits import kinds
from simstudy.fits.table import FAILED, FLAGGED, OK
from simstudy.methods.sample import Sample

MAX_CURVE = 100_000
_LONGEST_REASON = 300
_HEEDED = (RuntimeWarning, UserWarning)

Call = Callable[[str, Sample], Any]  # applies the method with this label
Warnings = list[warnings.WarningMessage]


class Attempt(NamedTuple):
    status: int
    reason: str
    values: dict[str, float]
    curves: dict[str, np.ndarray]


@contextmanager
def recorded_warnings() -> Iterator[Warnings]:
    with warnings.catch_warnings(record=True) as caught:
        for category in _HEEDED:
            warnings.simplefilter("always", category)
        yield caught


@contextmanager
def isolated(sample: Sample) -> Iterator[None]:
    """Outside code finds the global generators seeded, and cannot change the folder or the settings for the next."""
    np.random.seed(sample.own_seed % 2**32)
    random.seed(sample.own_seed)
    folder = os.getcwd()
    try:
        with warnings.catch_warnings(), np.errstate():
            yield
    finally:
        os.chdir(folder)


def attempt(call: Call, label: str, sample: Sample, caught: Warnings) -> Attempt:
    """Apply a method. Whatever it raises becomes a failed fit, and whatever it warns of becomes a flag."""
    caught.clear()
    try:
        values, curves = _split(call(label, sample))
    except FitTimeout as timeout:
        return Attempt(FAILED, str(timeout), {}, {})
    except (Exception, SystemExit) as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise  # a full disk is no property of the method, and must not be stored as one
        return Attempt(FAILED, _one_line(f"{type(error).__name__}: {error}"), {}, {})

    flags = sample.flags
    for warning in caught:
        if issubclass(warning.category, _HEEDED):
            flags.append(_one_line(f"{warning.category.__name__}: {warning.message}"))
    missing = [name for name, value in values.items() if math.isnan(value)]
    if missing:
        flags.insert(0, _one_line(f"returned NaN or infinity for {', '.join(missing)}"))
    if not flags:
        return Attempt(OK, "", values, curves)
    has_no_result = len(missing) == len(values) and not curves
    return Attempt(FAILED if has_no_result else FLAGGED, "; ".join(dict.fromkeys(flags)), values, curves)


def _split(results: Any) -> tuple[dict[str, float], dict[str, np.ndarray]]:
    """Numbers and curves. An infinite number is no result, unless it is a standard error or a limit."""
    results = results._asdict() if hasattr(results, "_asdict") else results
    if not hasattr(results, "items") or not len(results):
        raise TypeError(f"a method must return a dict of named numbers, not {results!r:.60}")
    values = {}
    curves = {}
    for key, result in results.items():
        name = str(key)
        value = result if isinstance(result, float) else _number_or_curve(name, result)
        if isinstance(value, float):
            values[name] = value if math.isfinite(value) or kinds.is_part(name, results) else np.nan
        else:
            curves[name] = value
    return values, curves


def _number_or_curve(name: str, result: Any) -> float | np.ndarray:
    array = np.array(result, float)
    if array.shape in ((), (1,)):
        return array.item()
    if array.shape[1:] not in ((), (2,)) or len(array) > MAX_CURVE:
        raise TypeError(f"'{name}' must be a number, or a curve of at most {MAX_CURVE:,} (x, y) rows")
    return array if array.ndim == 2 else np.column_stack([np.arange(len(array)), array])


def _one_line(text: str) -> str:
    return " ".join(text.split())[:_LONGEST_REASON]
