"""Every statistic of every result of one method in one cell."""

from dataclasses import replace
from typing import Any

import numpy as np

from simstudy.estimands.estimand import Estimand
from simstudy.evaluation.intervals import count, mean_and_error
from simstudy.evaluation.statistics import SUMMARISED, Series, compute
from simstudy.fits.table import FAILED, FLAGGED, Fits

_SAMPLE_MEANS = {"achieved_censoring": "censored", "events": "events", "duration": "duration"}
_WITH_LIMITS = {"mean": "", "coverage": "coverage_", "reject": "reject_"}  # the start of their limits' names
_FIRST = (
    *("mean", "sd", "mcse", "replicates", "failed", "flagged", "achieved_censoring"),
    *("truth", "bias", "rmse", "rmse_mcse", "coverage", "coverage_mcse"),
    *("estimand", "kind", "events", "duration", "intervals"),
)
COLUMNS = tuple(
    dict.fromkeys(
        [
            *_FIRST,
            *(f"{start}{end}" for start in _WITH_LIMITS.values() for end in ("lower", "upper")),
            *(column for name in SUMMARISED if name != "mean" for column in (name, f"{name}_mcse")),
        ]
    )
)


def summarise(
    fits: Fits, estimands: dict[str, Estimand], alpha: float, reference: Fits
) -> dict[str | None, dict[str, Any]]:
    """By measure. `reference` is the method that the others' precision is relative to."""
    shared: dict[str, Any] = {"replicates": len(fits)}
    shared |= {
        name: mean_and_error(fits.sample[fact])[0] for name, fact in _SAMPLE_MEANS.items() if fact in fits.sample
    }
    if not fits.values:
        return {None: shared | {"failed": int((fits.status == FAILED).sum()), "flagged": 0, "kind": None}}
    rows: dict[str | None, dict[str, Any]] = {}
    for name, values in fits.values.items():
        estimand = estimands.get(name, Estimand(np.nan, ""))
        series = Series.of(fits, name, estimand.value, alpha) or Series(values)
        kind = fits.outputs[name].kind
        if kind == "estimate" and np.array_equal(reference.replicate, fits.replicate):
            series = replace(series, reference=reference.values.get(name))
        missing = np.isnan(values)
        about = {
            "failed": int(missing.sum()),
            "flagged": int(((fits.status == FLAGGED) & ~missing).sum()),
            "kind": kind,
            "truth": estimand.value,
            "estimand": estimand.name or None,
        }
        rows[name] = shared | _statistics(series) | about
    return rows


def _statistics(series: Series) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for name in SUMMARISED:
        statistic = compute(name, series)
        if statistic is None:
            continue
        numbers[name] = statistic.estimate
        numbers["mcse" if name == "mean" else f"{name}_mcse"] = statistic.mcse
        if name in _WITH_LIMITS:
            _, numbers[f"{_WITH_LIMITS[name]}lower"], numbers[f"{_WITH_LIMITS[name]}upper"] = statistic.interval()
        if name == "coverage_debiased":
            numbers["intervals"] = count(statistic.influence)
    return numbers
