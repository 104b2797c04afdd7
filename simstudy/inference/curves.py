"""Summaries of each arm's curve at a horizon, with their variances, and the difference between arms."""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel
from simstudy.inference.event_table import EventTable
from simstudy.inference.findings import Findings, event_flags, p_value

_ROUNDING = 1e-9


class ArmSummary(NamedTuple):
    """Each has a row for each trial and a column for each arm."""

    value: np.ndarray
    variance: np.ndarray
    events: np.ndarray  # up to the horizon
    unknown: np.ndarray  # follow-up ends before the horizon, with the curve above 0
    subjects: np.ndarray


def restricted_mean(table: EventTable, horizon: float) -> ArmSummary:
    """The area under the Kaplan-Meier curve. Its variance is Σ A(t)² d / (n(n − d)), A(t) being the area from t on."""
    area, variance, _, _, survival, events = _summaries(table, horizon)
    return ArmSummary(area, variance, events, _unknown(table, horizon, survival), table.subjects)


def incidence(table: EventTable, horizon: float) -> ArmSummary:
    """Aalen and Johansen's cumulative incidence, with the variance of the infinitesimal jackknife."""
    _, _, value, variance, survival, events = _summaries(table, horizon)
    return ArmSummary(value, variance, events, _unknown(table, horizon, survival), table.subjects)


def survival(table: EventTable, horizon: float) -> ArmSummary:
    """The Kaplan-Meier estimate, with Greenwood's variance. The table must have no competing events."""
    failed = incidence(table, horizon)
    return failed._replace(value=1 - failed.value)


def _summaries(table: EventTable, horizon: float) -> np.ndarray:
    return _arm_summaries(table.starts, table.times, table.at_risk, table.events, table.competing, float(horizon))


def _unknown(table: EventTable, horizon: float, survival: np.ndarray) -> np.ndarray:
    return (table.last_time < horizon * (1 - _ROUNDING)) & (survival > 0)


@kernel
def _arm_summaries(
    starts: np.ndarray,
    times: np.ndarray,
    at_risk: np.ndarray,
    events: np.ndarray,
    competing: np.ndarray,
    horizon: float,
) -> np.ndarray:
    summaries = np.zeros((6, len(starts) - 1, 2))
    before = np.empty(len(times))
    for g in range(len(starts) - 1):
        first = starts[g]
        stop = first + np.searchsorted(times[first : starts[g + 1]], horizon * (1 + _ROUNDING), side="right")
        for arm in range(2):
            survival = 1.0
            for k in range(first, stop):
                before[k] = survival
                survival *= 1 - (events[arm, k] + competing[arm, k]) / max(at_risk[arm, k], 1)

            # Going backward, `area` and `later` are what the curve and the incidence add after each time.
            area = area_variance = later = later_variance = total = 0.0
            level = survival
            end = horizon
            for k in range(stop - 1, first - 1, -1):
                area += level * (end - times[k])
                level = before[k]
                end = times[k]
                n = max(at_risk[arm, k], 1)
                d = events[arm, k]
                leaving = d + competing[arm, k]
                greenwood = leaving / (n * (n - leaving)) if leaving < n else 0.0
                area_variance += area**2 * greenwood
                later_variance += later**2 * greenwood + level**2 * d * (n - d) / n**3 - 2 * later * level * d / n**2
                later += level * d / n
                total += d
            summaries[:, g, arm] = area + end, area_variance, later, max(later_variance, 0.0), survival, total
    return summaries


def difference(summary: ArmSummary, alternative: str, higher_is_better: bool = True) -> Findings:
    """The second arm's value less the first's, with Wald's test."""
    value = summary.value[:, 1] - summary.value[:, 0]
    error = np.sqrt(summary.variance.sum(axis=1))
    certain = error <= 1e-7 * np.abs(summary.value).sum(axis=1)
    z = (1 if higher_is_better else -1) * value / np.where(certain, 1, error)
    failures = {
        "an arm has no subjects": (summary.subjects == 0).any(axis=1),
        "the horizon is past the end of an arm's follow-up": summary.unknown.any(axis=1),
        "there are no events before the horizon": summary.events.sum(axis=1) == 0,
        "the standard error is 0, because in each arm all or none have failed": certain,
    }
    values = {"value": value, "se": error, "z": z, "p_value": p_value(z, alternative)}
    return Findings(values, failures, event_flags(summary.events))


def level(summary: ArmSummary) -> Findings:
    """The value of the first arm, in data that have only one."""
    values = {"value": summary.value[:, 0], "se": np.sqrt(summary.variance[:, 0])}
    failures = {"the horizon is past the end of follow-up": summary.unknown[:, 0]}
    return Findings(values, failures, {"there are no events before the horizon": summary.events[:, 0] == 0})
