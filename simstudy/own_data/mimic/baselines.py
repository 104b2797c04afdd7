"""Baselines for survival and censoring under which simulated data have the Kaplan-Meier curves of the real data."""

import math
from typing import Any, NamedTuple

import numpy as np

from simstudy.survival.kaplan_meier import risk_table

MOST_TIMES = 2_000
TOLERANCE = 0.004  # of a tabulated curve
_TIED_JUMP = 0.008  # a larger drop at a tied time stays a jump, and is not smoothed
_ANY_JUMP = 0.02
_ALL_FAIL = 600.0  # a cumulative hazard
_NEWTON_STEPS = 30


class Baseline(NamedTuple):
    times: np.ndarray
    hazard: np.ndarray  # cumulative, after each time
    curve: np.ndarray  # the data's Kaplan-Meier curve there
    counts: np.ndarray


def fit_baselines(
    time: np.ndarray, event: np.ndarray, risks: np.ndarray, shares: np.ndarray
) -> tuple[Baseline, Baseline]:
    """Those of survival and of censoring, given each kind of subject's two relative risks and its share.

    Going forward in time, each baseline rises by just enough that those still at risk lose the observed fraction.
    """
    if len(np.unique(time)) > MOST_TIMES:
        grid = np.unique(np.quantile(time, np.linspace(0, 1, MOST_TIMES), method="higher"))
        time = grid[np.searchsorted(grid, time)]
    table = risk_table(time, event)
    censorings = table.at_risk - table.events - np.append(table.at_risk[1:], 0)
    counts = np.array([table.events, censorings])
    fractions = counts / np.maximum([table.at_risk, table.at_risk - table.events], 1)

    steps = np.zeros(counts.shape)
    at_risk = shares
    for k, kind in zip(*np.nonzero(counts.T)):
        steps[kind, k] = _step(at_risk / at_risk.sum(), risks[kind], fractions[kind, k])
        at_risk = at_risk * np.exp(-steps[kind, k] * risks[kind]) + 1e-300
    first, second = (
        Baseline(table.times, np.cumsum(own).clip(max=_ALL_FAIL), np.cumprod(1 - fraction), count)
        for own, fraction, count in zip(steps, fractions, counts)
    )
    return first, second


def _step(shares: np.ndarray, risks: np.ndarray, fraction: float) -> float:
    """h such that Σ shares × exp(−h × risks) = 1 − fraction. Newton's method on the logarithm rises to it from 0."""
    if fraction >= 1:
        return _ALL_FAIL
    step = 0.0
    for _ in range(_NEWTON_STEPS):
        surviving = shares * np.exp(-step * risks)
        excess = np.log(surviving.sum() / (1 - fraction))
        if excess < 1e-9:
            break
        step += excess * surviving.sum() / (surviving @ risks)
    return step


def tabulated_law(baseline: Baseline) -> dict[str, Any]:
    """The fewest points of the baseline that keep the curve within the tolerance. Large drops stay jumps."""
    points = [(0.0, 0.0, 1.0)]  # time, cumulative hazard and the data's curve
    fixed = {0}
    hazard_before = 0.0
    curve_before = 1.0
    for time, hazard, curve, count in zip(*(column[baseline.counts > 0] for column in baseline)):
        if curve_before - curve > (_TIED_JUMP if count > 1 else _ANY_JUMP) or curve == 0:
            fixed |= {len(points), len(points) + 1}
            points += [(time, hazard_before, curve_before), (time, hazard, curve)]
        else:
            points.append((time, (hazard_before + hazard) / 2, (curve_before + curve) / 2))
        hazard_before, curve_before = hazard, curve
    if points[-1][0] < baseline.times[-1]:
        points.append((baseline.times[-1], hazard_before, curve_before))

    times, hazards, curves = np.array(points).T
    kept = sorted({*fixed, len(points) - 1})
    while True:
        errors = np.abs(np.interp(np.interp(times, times[kept], hazards[kept]), hazards, curves) - curves)
        errors[kept] = 0
        if errors.max() <= TOLERANCE:
            break
        kept = sorted([*kept, int(errors.argmax())])
    survival = np.minimum.accumulate([_survival(hazard) for hazard in hazards[kept[1:]]])
    return {"law": "tabulated", "times": [float(f"{t:.12g}") for t in times[kept[1:]]], "survival": survival.tolist()}


def _survival(hazard: float) -> float:
    """With enough digits to keep four of the hazard's."""
    if hazard >= _ALL_FAIL or hazard == 0:
        return float(hazard == 0)
    return float(f"{math.exp(-hazard):.{4 + max(0, -math.floor(math.log10(hazard)))}g}")
