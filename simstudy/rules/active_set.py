"""The linear support vector machine, by an active-set method that needs no n × n matrix."""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.loops import combine_rows, largest_size, row_dot, total
from simstudy.rules.svm import free_intercept

MAX_ROWS = 1_000_000
_BISECTIONS = 16


@kernel
def linear_path(X: np.ndarray, y: np.ndarray, weight: np.ndarray, costs: np.ndarray, tolerance: float) -> tuple:
    """The parts of a `Path`. At most p + 1 rows are kept on the margin, and violators are driven in one at a time.

    Those rows are the basis, and `inverse` is that of [[0, 1'], [1, K]] on them. Its slot 0 is the intercept, and
    `basis[k]` is the row in slot k. `w` holds X'β. Convergence is judged on residuals computed afresh, so rounding
    in `inverse` can cost time but not accuracy.
    """
    n, p = X.shape
    duals = np.empty((len(costs), n))
    decisions = np.empty((len(costs), n))
    intercepts = np.empty(len(costs))
    slots = min(n, p + 1) + 1
    inverse = np.empty((slots, slots))
    basis = np.empty(slots, np.int64)
    u = np.empty(slots)
    v = np.empty(slots)
    w = np.empty(p)
    dw = np.empty(p)
    r = np.empty(n)
    violation = np.empty(n)
    # β, w, b and r are in units of the cost, so the bounds stay put and the margin shrinks along the grid.
    low = np.empty(n)
    high = np.empty(n)
    columns = np.empty((p, n))
    for i in range(n):
        low[i] = min(y[i], 0) * weight[i]
        high[i] = max(y[i], 0) * weight[i]
        for d in range(p):
            columns[d, i] = X[i, d]
    beta = _first_guess(columns, y, weight)
    size = 1
    b = 0.0
    converged = True
    for c, cost in enumerate(costs):
        margin = 1 / cost
        allowed = tolerance / cost / 2
        for d in range(p):
            w[d] = row_dot(columns, d, beta)
        for _ in range(1000 * n):
            # Put the basis back on the margin: the cost has changed, or rounding has built up.
            while size > 1:
                drift = 0.0
                for k in range(1, size):
                    v[k] = margin * y[basis[k]] - b - row_dot(X, basis[k], w)
                    drift = max(drift, abs(v[k]))
                if drift < allowed / 100:
                    break
                v[0] = -total(beta)
                _direction(X, inverse, basis, size, v, u, dw)
                length, blocked = _ratio_test(beta, low, high, basis, size, u, 1.0)
                b += _advance(beta, w, basis, size, u, dw, length)
                if blocked:
                    size = _drop(beta, low, high, inverse, basis, size, u, blocked)
                elif abs(margin * y[basis[1]] - b - row_dot(X, basis[1], w)) > allowed / 100:
                    size = 1
                else:
                    break

            combine_rows(w, columns, r)
            for i in range(n):
                r[i] = margin * y[i] - r[i]
                violation[i] = abs(r[i] - b) * (beta[i] < high[i] if r[i] > b else beta[i] > low[i])
            worst = largest_size(violation)
            if worst <= allowed:
                break

            threshold = max(worst / 2, allowed)
            for j in range(n):
                if violation[j] < threshold:
                    continue
                residual = margin * y[j] - b - row_dot(X, j, w)
                sign = 1.0 if residual > 0 else -1.0
                bound = high[j] if residual > 0 else low[j]
                if abs(residual) < 0.99 * threshold or beta[j] == bound:
                    continue
                # Move β_j toward its bound while the basis stays on the margin.
                while size > 1:
                    v[0] = -sign
                    for k in range(1, size):
                        v[k] = -sign * _inner(X, basis[k], j)
                    _direction(X, inverse, basis, size, v, u, dw)
                    curvature = 0.0
                    for d in range(p):
                        dw[d] += sign * X[j, d]
                        curvature += dw[d] * dw[d]
                    joins = size < slots and curvature > 1e-10 and abs(residual) < curvature * abs(bound - beta[j])
                    reach = abs(residual) / curvature if joins else abs(bound - beta[j])
                    length, blocked = _ratio_test(beta, low, high, basis, size, u, reach)
                    b += _advance(beta, w, basis, size, u, dw, length)
                    beta[j] = beta[j] + sign * length if blocked or joins else bound
                    residual -= sign * length * curvature
                    if not blocked:
                        if joins:
                            size = _add(inverse, basis, size, u, sign, curvature, j)
                        break
                    size = _drop(beta, low, high, inverse, basis, size, u, blocked)
                else:
                    # With an empty basis, the intercept alone puts the row on the margin.
                    b += residual
                    inverse[0, 0] = -_inner(X, j, j)
                    inverse[0, 1] = inverse[1, 0] = 1
                    inverse[1, 1] = 0
                    basis[1] = j
                    size = 2
        else:
            converged = False
        intercepts[c] = cost * free_intercept(r, beta, low, high)
        for i in range(n):
            duals[c, i] = cost * beta[i]
            decisions[c, i] = y[i] - cost * r[i] + intercepts[c]
    return duals, intercepts, decisions, converged


@step
def _first_guess(columns: np.ndarray, y: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The lighter class at its bounds, balanced by the rows of the heavier class that lie nearest to it."""
    beta = np.empty(len(y))
    for i in range(len(y)):
        beta[i] = y[i] * weight[i]
    heavier = 1.0 if total(beta) > 0 else -1.0
    excess = abs(total(beta))
    distance = _distances(columns, y, weight, heavier, excess)
    far = largest_size(distance) + 1
    near = -far
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        beyond = 0.0
        for i in range(len(y)):
            beyond += weight[i] * ((y[i] == heavier) & (distance[i] > middle))
        near, far = (middle, far) if beyond > excess else (near, middle)
    for least in (far, near):
        for i in range(len(y)):
            released = min(abs(beta[i]), excess) * ((y[i] == heavier) & (distance[i] > least))
            beta[i] -= heavier * released
            excess -= released
    return beta


@step
def _distances(columns: np.ndarray, y: np.ndarray, weight: np.ndarray, heavier: float, excess: float) -> np.ndarray:
    """How far each row lies along the line from the lighter class's mean to the heavier one's."""
    share = 1 - 2 * excess / (total(weight) + excess)
    balanced = np.empty(len(y))
    for i in range(len(y)):
        balanced[i] = weight[i] * (share if y[i] == heavier else -1.0)
    line = np.empty(len(columns))
    for d in range(len(columns)):
        line[d] = row_dot(columns, d, balanced)
    distance = np.empty(len(y))
    combine_rows(line, columns, distance)
    return distance


@step
def _inner(X: np.ndarray, first: int, second: int) -> float:
    product = 0.0
    for d in range(X.shape[1]):
        product += X[first, d] * X[second, d]
    return product


@step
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
        product = 0.0
        for m in range(size):
            product += inverse[k, m] * v[m]
        u[k] = product
    for d in range(len(dw)):
        dw[d] = 0
    for k in range(1, size):
        row = basis[k]
        factor = u[k]
        for d in range(len(dw)):
            dw[d] += factor * X[row, d]


@step
def _ratio_test(
    beta: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    basis: np.ndarray,
    size: int,
    u: np.ndarray,
    length: float,
) -> tuple[float, int]:
    """The longest step along u, up to `length`, and the slot whose bound blocks it (0 if none)."""
    blocked = 0
    for k in range(1, size):
        i = basis[k]
        room = max(high[i] - beta[i] if u[k] > 0 else beta[i] - low[i], 0.0)
        if room < length * abs(u[k]) and abs(u[k]) > 1e-11:
            length = room / abs(u[k])
            blocked = k
    return length, blocked


@step
def _advance(
    beta: np.ndarray, w: np.ndarray, basis: np.ndarray, size: int, u: np.ndarray, dw: np.ndarray, length: float
) -> float:
    """Take the step, and return the change in the intercept."""
    for k in range(1, size):
        beta[basis[k]] += length * u[k]
    for d in range(len(w)):
        w[d] += length * dw[d]
    return length * u[0]


@step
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
    row = basis[slot]
    last = size - 1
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


@step
def _add(
    inverse: np.ndarray, basis: np.ndarray, size: int, u: np.ndarray, sign: float, curvature: float, row: int
) -> int:
    u[size] = sign
    basis[size] = row
    for k in range(size + 1):
        inverse[size, k] = inverse[k, size] = 0
    _rank_one(inverse, size + 1, u, 1 / curvature)
    return size + 1


@step
def _rank_one(matrix: np.ndarray, size: int, u: np.ndarray, scale: float) -> None:
    for k in range(size):
        factor = scale * u[k]
        for m in range(size):
            matrix[k, m] += factor * u[m]
