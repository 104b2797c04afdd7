"""Information matrices, and the equations that Newton's method solves with them.

Kernels hold a design matrix as its `columns`, p × n, so that their loops run along the subjects.
"""

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.loops import row_dot, total

_SUBJECTS_AT_ONCE = 512  # four of whose columns then stay in the processor's fastest cache


@kernel
def add_gram(matrix: np.ndarray, columns: np.ndarray, weight: np.ndarray) -> None:
    """matrix += Σ_i weight_i z_i z_i', for a symmetric matrix. That takes half the work of a general product."""
    p, n = columns.shape
    for start in range(0, n, _SUBJECTS_AT_ONCE):
        weighted = np.empty((4, min(_SUBJECTS_AT_ONCE, n - start)))
        subjects = slice(start, start + _SUBJECTS_AT_ONCE)
        own_weight = weight[subjects]
        for first in range(0, p, 4):
            width = min(4, p - first)
            for j in range(width):
                column = columns[first + j, subjects]
                for i in range(len(column)):
                    weighted[j, i] = own_weight[i] * column[i]
            for k in range(first + width):
                column = columns[k, subjects]
                if width == 4:
                    _add_four(matrix, first, k, weighted, column)
                else:
                    for j in range(max(k - first, 0), width):
                        matrix[first + j, k] += row_dot(weighted, j, column)
    for j in range(p):
        for k in range(j):
            matrix[k, j] = matrix[j, k]


@step
def _add_four(matrix: np.ndarray, first: int, k: int, weighted: np.ndarray, column: np.ndarray) -> None:
    """Four entries, from one pass over the column."""
    a = b = c = d = 0.0
    for i in range(len(column)):
        a += weighted[0, i] * column[i]
        b += weighted[1, i] * column[i]
        c += weighted[2, i] * column[i]
        d += weighted[3, i] * column[i]
    matrix[first, k] += a
    matrix[first + 1, k] += b
    matrix[first + 2, k] += c
    matrix[first + 3, k] += d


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
def all_terms(p: int) -> np.ndarray:
    return np.full(p, True)


@step
def count(chosen: np.ndarray) -> int:
    return int(total(chosen))
