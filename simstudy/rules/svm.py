"""Weighted support vector machines with a free intercept, solved along an ascending grid of costs.

Both solvers minimise ½ β'Kβ − y'β subject to Σβ = 0, with β_i between 0 and y_i·C·weight_i. The decision
function is Σ β_i K(x_i, x) + b. With the residual r = y − Kβ, both stop by libsvm's rule: no row that can
rise has a residual more than the tolerance above that of a row that can fall. A row of weight 0 takes no
part, but gets its decision value: that is how a fold is held out.

The solvers share this file because both call `_intercept` and `_ordered`, and numba's cache would miss a
change to a kernel in another file.
"""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel

MAX_ROWS = 1_000_000  # a row's number must fit in the index bits
_INDEX_BITS = 2**20 - 1
_OVERSHOOT = 1.4  # any factor below 2 lowers the objective, and this one saves about 30% of the time


class Path(NamedTuple):
    """One row for each cost."""

    dual: np.ndarray
    intercept: np.ndarray
    decision: np.ndarray
    converged: bool


def gaussian_path(K: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> Path:
    """Sequential minimal optimisation on a kernel matrix with a unit diagonal."""
    return Path(*_smo(K, y, weight, costs, tolerance))


def linear_path(X: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> Path:
    """An active-set method that needs no n × n matrix."""
    return Path(*_active_set(X, y, weight, costs, tolerance))


@kernel
def _intercept(r: np.ndarray, beta: np.ndarray, low: np.ndarray, high: np.ndarray) -> float:
    """The mean residual of the free rows or, with none, the middle of the range that the others allow."""
    total, free, rising, falling = 0.0, 0, -np.inf, np.inf
    for i in range(len(r)):
        if low[i] < beta[i] < high[i]:
            total += r[i]
            free += 1
        elif beta[i] < high[i]:
            rising = max(rising, r[i])
        elif beta[i] > low[i]:
            falling = min(falling, r[i])
    return total / free if free else (rising + falling) / 2


@kernel
def _ordered(x: float) -> int:
    """An integer that sorts as x does, with room for a row number in its last bits.

    The maximum of such keys is an argmax that the compiler can vectorise.
    """
    bits = np.float64(x).view(np.int64)
    return (bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~_INDEX_BITS  # type: ignore[return-value]


@kernel
def _smo(K: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple:
    n = len(y)
    duals, decisions, intercepts = np.empty((len(costs), n)), np.empty((len(costs), n)), np.empty(len(costs))
    beta, r, converged = np.zeros(n), y.copy(), True
    for c, cost in enumerate(costs):
        low, high = np.minimum(y, 0) * weight * cost, np.maximum(y, 0) * weight * cost
        if c:
            # Stretch the last solution as far as the objective falls and the new bounds allow.
            stretch = min(max(np.sum(y * beta) / max(np.sum(beta * (y - r)), 1e-300), 1), cost / costs[c - 1])
            beta, r = np.minimum(np.maximum(stretch * beta, low), high), y - stretch * (y - r)
        cannot_rise, cannot_fall = np.where(beta < high, 0, np.inf), np.where(beta > low, 0, np.inf)
        i, j, step = 0, 0, 0.0
        for _ in range(10_000 * n):
            i = _update_and_pick(K, r, i, j, step, cannot_rise)
            j = _pick_partner(K, r, i, r[i] - cannot_rise[i], cannot_fall, tolerance)
            if j < 0:
                break
            room_i, room_j = high[i] - beta[i], beta[j] - low[j]
            step = min(_OVERSHOOT * (r[i] - r[j]) / max(2 - 2 * np.float64(K[i, j]), 1e-12), room_i, room_j)
            beta[i] = high[i] if step == room_i else beta[i] + step
            beta[j] = low[j] if step == room_j else beta[j] - step
            for k in (i, j):
                cannot_rise[k] = 0 if beta[k] < high[k] else np.inf
                cannot_fall[k] = 0 if beta[k] > low[k] else np.inf
        else:
            converged = False
        intercepts[c] = _intercept(r, beta, low, high)
        duals[c], decisions[c] = beta, y - r + intercepts[c]
    return duals, intercepts, decisions, converged


@kernel
def _update_and_pick(K: np.ndarray, r: np.ndarray, i: int, j: int, step: float, cannot_rise: np.ndarray) -> int:
    """Apply the last step to the residuals, and return the row with the largest that can rise."""
    best = np.iinfo(np.int64).min
    for k in range(len(r)):
        r[k] -= step * (np.float64(K[i, k]) - K[j, k])
        best = max(best, _ordered(r[k] - cannot_rise[k]) | k)
    return best & _INDEX_BITS


@kernel
def _pick_partner(K: np.ndarray, r: np.ndarray, i: int, top: float, cannot_fall: np.ndarray, tolerance: float) -> int:
    """The row whose step with row i lowers the objective most, or −1 at convergence."""
    best = violations = 0
    for k in range(len(r)):
        gap = top - r[k] - cannot_fall[k]
        gap = gap if gap > 0 else 0.0
        violations += gap >= tolerance
        best = max(best, _ordered(np.float32(gap * gap) / (np.float32(1.00001) - K[i, k])) | k)
    return best & _INDEX_BITS if violations else -1


@kernel
def _active_set(X: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple:
    """Keeps a basis of at most p + 1 rows exactly on the margin, and drives violators in one at a time.

    `inverse` is that of [[0, 1'], [1, K]] on the basis. Its slot 0 is the intercept, and `basis[k]` is the
    row in slot k. `w` holds X'β. Convergence is judged on residuals computed afresh, so rounding in
    `inverse` can cost time but not accuracy.
    """
    n, p = X.shape
    duals, decisions, intercepts = np.empty((len(costs), n)), np.empty((len(costs), n)), np.empty(len(costs))
    slots = min(n, p + 1) + 1
    inverse, basis = np.zeros((slots, slots)), np.zeros(slots, np.int64)
    u, v, dw, r, violation = np.zeros(slots), np.zeros(slots), np.zeros(p), np.empty(n), np.empty(n)
    columns = X.T.copy()
    # β, w, b and r are in units of the cost, so the bounds stay put and the margin shrinks along the grid.
    low, high = np.minimum(y, 0) * weight, np.maximum(y, 0) * weight
    beta, size, b, converged = _first_guess(X, y, weight), 1, 0.0, True
    for c, cost in enumerate(costs):
        margin, allowed = y / cost, tolerance / cost / 2
        w = columns @ beta
        for _ in range(1000 * n):
            # Put the basis back on the margin: the cost has changed, or rounding has built up.
            while size > 1:
                v[0], drift = -np.sum(beta), 0.0
                for k in range(1, size):
                    v[k] = margin[basis[k]] - b - _dot(X, basis[k], w)
                    drift = max(drift, abs(v[k]))
                if drift < allowed / 100:
                    break
                _direction(X, inverse, basis, size, v, u, dw)
                step, blocked = _ratio_test(beta, low, high, basis, size, u, 1.0)
                b += _advance(beta, w, basis, size, u, dw, step)
                if blocked:
                    size = _drop(beta, low, high, inverse, basis, size, u, blocked)
                elif abs(margin[basis[1]] - b - _dot(X, basis[1], w)) > allowed / 100:
                    size = 1
                else:
                    break

            _residuals(columns, margin, w, r)
            worst = 0
            for i in range(n):
                up, down = (r[i] - b) * (beta[i] < high[i]), (b - r[i]) * (beta[i] > low[i])
                violation[i] = up if up > down else down
                worst = max(worst, _ordered(violation[i]) | i)
            largest = violation[worst & _INDEX_BITS]
            if largest <= allowed:
                break

            threshold = max(largest / 2, allowed)
            for j in range(n):
                if violation[j] < threshold:
                    continue
                residual = margin[j] - b - _dot(X, j, w)
                sign, bound = (1.0, high[j]) if residual > 0 else (-1.0, low[j])
                if abs(residual) < 0.99 * threshold or beta[j] == bound:
                    continue
                # Move β_j toward its bound while the basis stays on the margin.
                while size > 1:
                    v[0] = -sign
                    for k in range(1, size):
                        v[k] = -sign * _dot(X, basis[k], X[j])
                    _direction(X, inverse, basis, size, v, u, dw)
                    curvature = 0.0
                    for d in range(p):
                        dw[d] += sign * X[j, d]
                        curvature += dw[d] ** 2
                    joins = size < slots and curvature > 1e-10 and abs(residual) < curvature * abs(bound - beta[j])
                    reach = abs(residual) / curvature if joins else abs(bound - beta[j])
                    step, blocked = _ratio_test(beta, low, high, basis, size, u, reach)
                    b += _advance(beta, w, basis, size, u, dw, step)
                    beta[j] = beta[j] + sign * step if blocked or joins else bound
                    residual -= sign * step * curvature
                    if not blocked:
                        if joins:
                            size = _add(inverse, basis, size, u, sign, curvature, j)
                        break
                    size = _drop(beta, low, high, inverse, basis, size, u, blocked)
                else:
                    # With an empty basis, the intercept alone puts the row on the margin.
                    b += residual
                    inverse[0, 0], inverse[0, 1], inverse[1, 0], inverse[1, 1] = -_dot(X, j, X[j]), 1, 1, 0
                    basis[1], size = j, 2
        else:
            converged = False
        intercepts[c] = cost * _intercept(r, beta, low, high)
        duals[c], decisions[c] = cost * beta, y - cost * r + intercepts[c]
    return duals, intercepts, decisions, converged


@kernel
def _first_guess(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The lighter class at its bounds, balanced by the rows of the heavier class that lie nearest to it."""
    beta = y * weight
    excess = np.sum(beta)
    heavier = 1.0 if excess > 0 else -1.0
    balanced = np.where(y == heavier, beta * (1 - 2 * abs(excess) / (np.sum(weight) + abs(excess))), beta)
    for i in np.argsort(-heavier * (X @ (balanced @ X))):
        if y[i] == heavier:
            released = heavier * min(weight[i], abs(excess))
            beta[i] -= released
            excess -= released
    return beta


@kernel
def _dot(X: np.ndarray, row: int, vector: np.ndarray) -> float:
    total = 0.0
    for d in range(len(vector)):
        total += X[row, d] * vector[d]
    return total


@kernel
def _residuals(columns: np.ndarray, margin: np.ndarray, w: np.ndarray, r: np.ndarray) -> None:
    for i in range(len(r)):
        r[i] = margin[i]
    for d in range(len(w)):
        factor = w[d]
        for i in range(len(r)):
            r[i] -= factor * columns[d, i]


@kernel
def _direction(
    X: np.ndarray,
    inverse: np.ndarray,
    basis: np.ndarray,
    size: int,
    v: np.ndarray,
    u: np.ndarray,
    dw: np.ndarray,
) -> None:
    """The change u = inverse·v in the intercept and the basis, and the change dw that it makes in w."""
    for k in range(size):
        total = 0.0
        for m in range(size):
            total += inverse[k, m] * v[m]
        u[k] = total
    dw[:] = 0
    for k in range(1, size):
        row, factor = basis[k], u[k]
        for d in range(len(dw)):
            dw[d] += factor * X[row, d]


@kernel
def _ratio_test(
    beta: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    basis: np.ndarray,
    size: int,
    u: np.ndarray,
    step: float,
) -> tuple[float, int]:
    """The longest step along u, up to `step`, and the slot whose bound blocks it (0 if none)."""
    blocked = 0
    for k in range(1, size):
        i = basis[k]
        room = max(high[i] - beta[i] if u[k] > 0 else beta[i] - low[i], 0.0)
        if room < step * abs(u[k]) and abs(u[k]) > 1e-11:
            step, blocked = room / abs(u[k]), k
    return step, blocked


@kernel
def _advance(
    beta: np.ndarray, w: np.ndarray, basis: np.ndarray, size: int, u: np.ndarray, dw: np.ndarray, step: float
) -> float:
    """Take the step, and return the change in the intercept."""
    for k in range(1, size):
        beta[basis[k]] += step * u[k]
    for d in range(len(w)):
        w[d] += step * dw[d]
    return step * u[0]


@kernel
def _drop(
    beta: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    inverse: np.ndarray,
    basis: np.ndarray,
    size: int,
    u: np.ndarray,
    slot: int,
) -> int:
    """Pin a blocked row at its bound and take it out of the basis, with u as scratch. Returns the new size."""
    row, last = basis[slot], size - 1
    beta[row] = high[row] if u[slot] > 0 else low[row]
    if size > 2:
        for k in range(size):
            u[k] = inverse[slot, k]
        _rank_one(inverse, size, u, -1 / u[slot])
        for k in range(size):
            inverse[slot, k] = inverse[last, k]
        for k in range(size):
            inverse[k, slot] = inverse[k, last]
    basis[slot] = basis[last]
    return last


@kernel
def _add(
    inverse: np.ndarray, basis: np.ndarray, size: int, u: np.ndarray, sign: float, curvature: float, row: int
) -> int:
    u[size], basis[size] = sign, row
    for k in range(size + 1):
        inverse[size, k] = inverse[k, size] = 0
    _rank_one(inverse, size + 1, u, 1 / curvature)
    return size + 1


@kernel
def _rank_one(matrix: np.ndarray, size: int, u: np.ndarray, scale: float) -> None:
    for k in range(size):
        factor = scale * u[k]
        for m in range(size):
            matrix[k, m] += factor * u[m]
