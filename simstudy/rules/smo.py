"""The support vector machine with a kernel, by sequential minimal optimisation.

Pairs of rows are moved on residuals in single precision, of which the processor takes twice as many at a time.
Convergence is judged in double precision, so rounding can cost time but not accuracy.
"""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.rules.svm import extremes, free_intercept

_INDEX_BITS = 2**14 - 1  # which hold any row of a kernel matrix
_OVERSHOOT = 1.4  # any factor below 2 lowers the objective, and this one saves about 30% of the time
_GAIN_A_ROUND = 1e-4  # of the gap, which single precision can still resolve
_MAX_ROUNDS = 100
_MOVES_A_ROW = 100  # in one round
_ABOVE_ONE = np.float32(1.00001)


@kernel
def gaussian_path(K: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple:
    """The parts of a `Path`, for a kernel matrix with a unit diagonal."""
    n = len(y)
    duals = np.empty((len(costs), n))
    decisions = np.empty((len(costs), n))
    intercepts = np.empty(len(costs))
    beta = np.zeros(n)
    before = np.empty(n)
    low = np.empty(n)
    high = np.empty(n)
    r = y.copy()
    scratch = np.empty((3, n), np.float32)
    converged = True
    for c, cost in enumerate(costs):
        stretch = min(_best_stretch(y, beta, r), cost / costs[max(c - 1, 0)])
        for k in range(n):
            low[k] = min(y[k], 0) * weight[k] * cost
            high[k] = max(y[k], 0) * weight[k] * cost
            beta[k] = min(max(stretch * beta[k], low[k]), high[k])
            r[k] = y[k] - stretch * (y[k] - r[k])
        for _ in range(_MAX_ROUNDS):
            top, bottom = extremes(r, beta, low, high)
            if top - bottom < tolerance:
                break
            for k in range(n):
                before[k] = beta[k]
                scratch[0, k] = r[k] - bottom
            _move_pairs(K, beta, low, high, scratch, max(0.99 * tolerance, _GAIN_A_ROUND * (top - bottom)))
            _renew_residuals(K, beta, before, r)
        else:
            converged = False
        intercepts[c] = free_intercept(r, beta, low, high)
        for k in range(n):
            duals[c, k] = beta[k]
            decisions[c, k] = y[k] - r[k] + intercepts[c]
    return duals, intercepts, decisions, converged


@step
def _best_stretch(y: np.ndarray, beta: np.ndarray, r: np.ndarray) -> float:
    """The multiple of the last solution that has the lowest objective, y'β / β'Kβ."""
    linear = quadratic = 0.0
    for k in range(len(y)):
        linear += y[k] * beta[k]
        quadratic += beta[k] * (y[k] - r[k])
    return max(linear / max(quadratic, 1e-300), 1.0)


@step
def _renew_residuals(K: np.ndarray, beta: np.ndarray, before: np.ndarray, r: np.ndarray) -> None:
    for i in range(len(r)):
        change = beta[i] - before[i]
        if change:
            for k in range(len(r)):
                r[k] -= change * K[i, k]


@step
def _move_pairs(
    K: np.ndarray, beta: np.ndarray, low: np.ndarray, high: np.ndarray, scratch: np.ndarray, tolerance: float
) -> None:
    """Raise one β and lower another by as much, until no pair's residuals differ by the tolerance."""
    r = scratch[0]
    cannot_rise = scratch[1]
    cannot_fall = scratch[2]
    for k in range(len(r)):
        cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
        cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
    i = _update_and_pick(K, r, 0, 0, np.float32(0), np.float32(0), cannot_rise)
    for _ in range(_MOVES_A_ROW * len(r)):
        j = _pick_partner(K, r, i, r[i] - cannot_rise[i], cannot_fall, np.float32(tolerance))
        if j < 0:
            break
        room_i = high[i] - beta[i]
        room_j = beta[j] - low[j]
        length = min(_OVERSHOOT * (r[i] - r[j]) / max(2 - 2 * np.float64(K[i, j]), 1e-12), room_i, room_j)
        beta[i] = high[i] if length == room_i else beta[i] + length
        beta[j] = low[j] if length == room_j else beta[j] - length
        for k in (i, j):
            cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
            cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
        i = _update_and_pick(K, r, i, j, np.float32(length), r[j], cannot_rise)


@step
def _update_and_pick(
    K: np.ndarray, r: np.ndarray, i: int, j: int, length: np.float32, origin: np.float32, cannot_rise: np.ndarray
) -> int:
    """Apply a move to the residuals, and return the row with the largest that can rise.

    They are measured from the `origin`, row j's, which keeps the largest positive and near zero.
    """
    best = np.int32(0)
    for k in range(len(r)):
        r[k] -= length * (K[i, k] - K[j, k]) + origin
        best = max(best, _key(r[k] - cannot_rise[k], k))
    return int(best & _INDEX_BITS)


@step
def _pick_partner(
    K: np.ndarray, r: np.ndarray, i: int, top: np.float32, cannot_fall: np.ndarray, tolerance: np.float32
) -> int:
    """The row whose move with row i lowers the objective most, or −1 if none is far enough from it."""
    best = np.int32(0)
    for k in range(len(r)):
        gap = top - r[k] - cannot_fall[k]
        gain = gap * gap / (_ABOVE_ONE - K[i, k])
        best = max(best, _key(gain if gap >= tolerance else np.float32(0), k))
    return int(best & _INDEX_BITS) if best > _INDEX_BITS else -1


@step
def _key(x: np.float32, row: int) -> np.int32:
    """An integer that sorts as a positive x does, with the row in its last bits. Its maximum can be vectorised."""
    return np.int32((np.float32(x).view(np.int32) & ~_INDEX_BITS) | row)
