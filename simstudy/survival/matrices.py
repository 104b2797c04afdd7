"""Information matrices, and the equations that Newton's method solves with them.

Kernels hold a design matrix as its `columns`, p × n, so that their loops run along the subjects.
"""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.loops import dot

_SUBJECTS_AT_ONCE = 1024  # whose columns then stay in the processor's cache


@kernel
def add_gram(matrix: np.ndarray, columns: np.ndarray, weight: np.ndarray) -> None:
    """matrix += Σ_i weight_i z_i z_i', for a symmetric matrix. That takes half the work of a general product."""
    p, n = columns.shape
    for start in range(0, n, _SUBJECTS_AT_ONCE):
        weighted = np.empty(min(_SUBJECTS_AT_ONCE, n - start))
        subjects = slice(start, start + len(weighted))
        own_weight = weight[subjects]
        for j in range(p):
            column = columns[j, subjects]
            for i in range(len(weighted)):
                weighted[i] = own_weight[i] * column[i]
            in_fours = (j + 1) // 4 * 4
            for k in range(0, in_fours, 4):
                _add_four(matrix, j, k, columns, np.uint64(start), weighted)
            for k in range(in_fours, j + 1):
                matrix[j, k] += dot(weighted, columns[k, subjects])
    for j in range(p):
        for k in range(j):
            matrix[k, j] = matrix[j, k]


@step
def _add_four(matrix: np.ndarray, j: int, k: int, columns: np.ndarray, start: np.uint64, weighted: np.ndarray) -> None:
    """Four entries in one pass. `start` is unsigned, as a check for negative indices would stop it vectorising."""
    first = second = third = fourth = 0.0
    for i in range(len(weighted)):
        subject = start + np.uint64(i)
        first += weighted[i] * columns[k, subject]
        second += weighted[i] * columns[k + 1, subject]
        third += weighted[i] * columns[k + 2, subject]
        fourth += weighted[i] * columns[k + 3, subject]
    matrix[j, k] += first
    matrix[j, k + 1] += second
    matrix[j, k + 2] += third
    matrix[j, k + 3] += fourth


@kernel
def cholesky(A: np.ndarray, negligible: float, usable: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """L with L L' = A on the terms that are kept, and which those are: the usable ones that earlier ones leave free."""
    L = np.zeros(A.shape)
    kept = np.zeros(len(A), np.bool_)
    for j in range(len(A)):
        rest = A[j, j] - _overlap(L, j, j)
        kept[j] = usable[j] and rest > negligible
        if kept[j]:
            L[j, j] = np.sqrt(rest)
            for i in range(j + 1, len(A)):
                L[i, j] = (A[i, j] - _overlap(L, i, j)) / L[j, j]
    return L, kept


@step
def _overlap(L: np.ndarray, i: int, j: int) -> float:
    result = 0.0
    for k in range(j):
        result += L[i, k] * L[j, k]
    return result


@kernel
def solve(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    """x with L L' x = b, and 0 for each term that was not kept."""
    x = np.empty(len(b))
    for i in range(len(x)):
        rest = b[i]
        for k in range(i):
            rest -= L[i, k] * x[k]
        x[i] = rest / L[i, i] if L[i, i] > 0 else 0.0
    for i in range(len(x) - 1, -1, -1):
        solved = x[i] / L[i, i] if L[i, i] > 0 else 0.0
        x[i] = solved
        for k in range(i):
            x[k] -= L[i, k] * solved
    return x


@step
def inverse(L: np.ndarray) -> np.ndarray:
    """Of L L', with zeros in the row and column of a term that was not kept."""
    result = np.empty(L.shape)
    axis = np.zeros(len(L))
    for j in range(len(L)):
        axis[j] = 1
        for k, entry in enumerate(solve(L, axis)):
            result[j, k] = entry
        axis[j] = 0
    return result


@step
def all_terms(count: int) -> np.ndarray:
    return np.full(count, True)


@step
def count(chosen: np.ndarray) -> int:
    result = 0
    for i in range(len(chosen)):
        result += chosen[i]
    return result
