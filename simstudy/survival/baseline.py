"""Baselines of a proportional hazards model. They are kept as logarithms, which separation cannot overflow."""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.exponential import exp

LARGEST_LOG_HAZARD = 6.5  # beyond this, survival is below 1e-288
_NO_LOG_HAZARD = -37  # below this, survival is 1 to rounding


@step
def hazard_of(log_hazard: float) -> float:
    return exp(min(log_hazard, LARGEST_LOG_HAZARD))


@kernel
def survival_grid(log_hazard: np.ndarray, eta: np.ndarray) -> np.ndarray:
    """exp(−e^{η + ln H}), with a row for each log hazard and a column for each linear predictor."""
    grid = np.empty((len(log_hazard), len(eta)))
    for k in range(len(log_hazard)):
        for i in range(len(eta)):
            grid[k, i] = log_hazard[k] + eta[i]
    entries = grid.ravel()
    for i in range(len(entries)):
        entries[i] = exp(-hazard_of(entries[i]))
    return grid


@kernel
def curve_areas(times: np.ndarray, log_hazard: np.ndarray, horizon: float, eta: np.ndarray) -> np.ndarray:
    """In one row, the area up to the horizon under the step curve of each of these linear predictors.

    They ascend, and lie within a few units of each other.
    """
    widths = np.empty(len(log_hazard))
    heights = np.empty(len(log_hazard))
    start = certain = 0.0
    steps = 0
    for k in range(len(log_hazard)):
        end = min(times[k], horizon) if k < len(times) else horizon
        if log_hazard[k] + eta[-1] < _NO_LOG_HAZARD:
            certain = end
        elif log_hazard[k] + eta[0] < LARGEST_LOG_HAZARD and end > start:
            widths[steps] = end - start
            heights[steps] = exp(log_hazard[k] + eta[0])
            steps += 1
        start = end
    areas = np.empty((1, len(eta)))
    for i in range(len(eta)):
        ratio = exp(eta[i] - eta[0])
        area = certain
        for k in range(steps):
            area += widths[k] * exp(-ratio * heights[k])
        areas[0, i] = area
    return areas


@kernel
def accumulate(log_steps: np.ndarray) -> np.ndarray:
    """ln H before the first step, and after each."""
    log_hazard = np.full(len(log_steps) + 1, -np.inf)
    total = 0.0
    shift = -np.inf
    for k, log_step in enumerate(log_steps):
        if log_step > shift + 30:
            total *= exp(shift - log_step)
            shift = log_step
        total += exp(log_step - shift)
        log_hazard[k + 1] = shift + np.log(total)
    return log_hazard


def kalbfleisch_prentice(eta: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    """ln(−ln α_k) at each distinct event time, so that a row survives it with chance α_k^r, r = e^η.

    α_k solves Σ r / (1 − α_k^r) over the rows that fail = Σ r over the risk set.
    """
    order = np.lexsort((event, -time))
    return _steps(eta[order], time[order], event[order])


@kernel
def _steps(eta: np.ndarray, time: np.ndarray, event: np.ndarray) -> np.ndarray:
    log_risk_before = accumulate(eta)
    steps, k, start = np.empty(len(eta)), len(eta), 0
    while start < len(eta):
        stop = start + 1
        if event[start]:
            while stop < len(eta) and time[stop] == time[start]:
                stop += 1
            k -= 1
            survivors = log_risk_before[start]
            steps[k] = _log_root(eta[start:stop], survivors) - survivors if start else 1e9
        start = stop
    return steps[k:]


@step
def _log_root(eta: np.ndarray, log_survivors: float) -> float:
    """ln s, where Σ ρ / (e^{ρs} − 1) = 1 and ρ is each failing row's risk over the survivors' total."""
    largest = -np.inf
    for value in eta:
        largest = max(largest, value - log_survivors)
    if len(eta) == 1:
        return np.log(np.logaddexp(0.0, largest)) - largest if largest > -40 else 0.0
    low = -max(largest, 0.0) - 1
    high = np.log(len(eta))
    for _ in range(60):
        middle = (low + high) / 2
        total = 0.0
        for value in eta:
            x = hazard_of(max(value - log_survivors + middle, -40.0))
            total += x / np.expm1(x)
        low, high = (middle, high) if np.log(total) > middle else (low, middle)
    return low
