"""Baselines of a proportional hazards model. They are kept as logarithms, which separation cannot overflow."""

import numpy as np

from simstudy.compiled import kernel


def survival_grid(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """exp(−e^{η + ln H}) for every pair of a linear predictor and a log hazard, given in either order."""
    grid = np.add.outer(first, second)
    np.minimum(grid, 6.5, out=grid)  # beyond this, survival is below 1e-288
    np.exp(grid, out=grid)
    np.negative(grid, out=grid)
    return np.exp(grid, out=grid)


@kernel
def accumulate(log_steps: np.ndarray) -> np.ndarray:
    """ln H before the first step, and after each."""
    log_hazard = np.full(len(log_steps) + 1, -np.inf)
    total, shift = 0.0, -np.inf
    for k, step in enumerate(log_steps):
        if step > shift + 30:
            total, shift = total * np.exp(shift - step), step
        total += np.exp(step - shift)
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
            steps[k] = _log_root(eta[start:stop] - survivors) - survivors if start else 1e9
        start = stop
    return steps[k:]


@kernel
def _log_root(log_ratio: np.ndarray) -> float:
    """ln s, where Σ ρ / (e^{ρs} − 1) = 1 and ρ is each failing row's risk over the survivors' total."""
    if len(log_ratio) == 1:
        return np.log(np.logaddexp(0.0, log_ratio[0])) - log_ratio[0] if log_ratio[0] > -40 else 0.0
    low, high = -max(log_ratio.max(), 0.0) - 1, np.log(len(log_ratio))
    for _ in range(60):
        middle, total = (low + high) / 2, 0.0
        for value in log_ratio:
            x = np.exp(min(max(value + middle, -40.0), 6.5))
            total += x / np.expm1(x)
        low, high = (middle, high) if np.log(total) > middle else (low, middle)
    return low
