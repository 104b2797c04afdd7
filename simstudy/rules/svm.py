"""Weighted support vector machines with a free intercept, solved along an ascending grid of costs.

The solvers, `smo` and `active_set`, minimise ½ β'Kβ − y'β subject to Σβ = 0, with β_i between 0 and y_i·C·weight_i.
The decision function is Σ β_i K(x_i, x) + b. With the residual r = y − Kβ, both stop by libsvm's rule: no row that
can rise has a residual more than the tolerance above that of a row that can fall. A row of weight 0 takes no part,
but gets its decision value: that is how a fold is held out.
"""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import step


class Path(NamedTuple):
    """One row for each cost."""

    dual: np.ndarray
    intercept: np.ndarray
    decision: np.ndarray
    converged: bool


@step
def extremes(r: np.ndarray, beta: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[float, float]:
    """The largest residual of a row that can rise, and the smallest of one that can fall."""
    top = -np.inf
    bottom = np.inf
    for i in range(len(r)):
        top = max(top, r[i] if beta[i] < high[i] else -np.inf)
        bottom = min(bottom, r[i] if beta[i] > low[i] else np.inf)
    return top, bottom


@step
def free_intercept(r: np.ndarray, beta: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """The mean residual of the free rows or, with none, the middle of the range that the others allow."""
    total = 0.0
    free = 0
    for i in range(len(r)):
        is_free = (low[i] < beta[i]) & (beta[i] < high[i])
        total += r[i] * is_free
        free += is_free
    if free:
        return total / free
    top, bottom = extremes(r, beta, low, high)
    return (top + bottom) / 2
