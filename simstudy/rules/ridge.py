"""Weighted ridge regression with a free intercept, and its penalty by cross-validation."""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.loops import combine_rows, dot
from simstudy.survival.matrices import add_gram


def tuned_ridge(
    Z: np.ndarray, g: np.ndarray, w: np.ndarray, folds: np.ndarray, penalties: np.ndarray
) -> tuple[np.ndarray, float]:
    """The slopes that minimise Σw(g − b − Zθ)² + nλ‖θ‖², at the λ with the least held-out error, and that λ."""
    sizes = np.bincount(folds)
    moments = np.zeros((len(sizes), Z.shape[1] + 2, Z.shape[1] + 2))
    for fold, own in enumerate(moments):
        _add_moments(own, Z, g, w, folds, fold)
    total = moments.sum(axis=0)
    errors = np.zeros(len(penalties))
    for own, size in zip(moments, sizes.tolist()):
        fits = _ridge_path(total - own, penalties * (len(w) - size))
        errors += np.vecdot(fits @ own, fits)
    penalty = penalties[errors.argmin()]
    return _ridge_path(total, np.array([penalty * len(w)]))[0, :-2], penalty


@kernel
def _add_moments(
    moments: np.ndarray, Z: np.ndarray, g: np.ndarray, w: np.ndarray, folds: np.ndarray, fold: int
) -> None:
    """Those of (Z, g, 1) over one fold."""
    rows = [i for i in range(len(w)) if folds[i] == fold and w[i] > 0]
    columns = np.empty((len(moments), len(rows)))
    weight = np.empty(len(rows))
    for place, i in enumerate(rows):
        for j in range(Z.shape[1]):
            columns[j, place] = Z[i, j]
        columns[-2, place] = g[i]
        columns[-1, place] = 1
        weight[place] = w[i]
    add_gram(moments, columns, weight)


@kernel
def _ridge_path(moments: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """For each penalty a row (θ, −1, b), whose product with (Z, g, 1) is the fit's error.

    The centred moments are made tridiagonal once, after which each penalty costs a single pass.
    """
    p = len(moments) - 2
    means = np.empty(p + 1)
    centred = np.empty((p + 1, p + 1))
    for j in range(p + 1):
        means[j] = moments[-1, j] / moments[-1, -1] if moments[-1, -1] > 0 else 0.0  # there may be no observed row
        for k in range(p + 1):
            centred[j, k] = moments[j, k] - means[j] * moments[p + 1, k]
    beside = _tridiagonalise(centred)
    fits = np.empty((len(penalties), p + 2))
    for index, penalty in enumerate(penalties):
        fit = fits[index]
        _solve_tridiagonal(centred, beside, penalty, fit)
        for size in range(1, p + 1):
            _reflect(fit, centred[size, :size])
        fit[-1] = -dot(means, fit)
    return fits


@step
def _tridiagonalise(A: np.ndarray) -> np.ndarray:
    """By Householder's reflections from the last row up, which leaves g's axis alone. Returns T[j, j + 1].

    T's diagonal stays in A, and each row's reflection I − vv' is kept to the left of it.
    """
    beside = np.empty(len(A) - 1)
    scratch = np.empty(len(A))
    for size in range(len(A) - 1, 0, -1):
        v = A[size, :size]
        length = np.copysign(np.sqrt(dot(v, v)), v[-1])
        beside[size - 1] = -length
        v[-1] += length
        scale = 1 / np.sqrt(length * v[-1]) if length * v[-1] > 0 else 0.0
        for j in range(size):
            v[j] *= scale
        q = scratch[:size]
        combine_rows(v, A, q)
        half = dot(v, q) / 2
        for j in range(size):
            q[j] -= half * v[j]
        for j in range(size):
            v_j = v[j]
            q_j = q[j]
            for k in range(size):
                A[j, k] -= v_j * q[k] + q_j * v[k]
    return beside


@step
def _solve_tridiagonal(T: np.ndarray, beside: np.ndarray, penalty: float, x: np.ndarray) -> None:
    """Set g's entry of x to −1, and the earlier ones so that their rows of (T + λ)x vanish."""
    ratio = 0.0
    for j in range(len(beside)):
        ratio = x[j] = -beside[j] / (T[j, j] + penalty + (beside[j - 1] * ratio if j else 0.0))  # x_j / x_{j+1}
    x[len(beside)] = -1
    for j in range(len(beside) - 1, -1, -1):
        x[j] *= x[j + 1]


@step
def _reflect(x: np.ndarray, v: np.ndarray) -> None:
    overlap = dot(v, x)
    for j in range(len(v)):
        x[j] -= overlap * v[j]
