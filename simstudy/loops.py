"""Sums and products for kernels. numba's own versions take seconds to compile, and are slow on short arrays."""

import numpy as np

from simstudy.compiled import step

_MAGNITUDE = 2**63 - 1  # all of a float's bits but its sign
_LARGEST_FACTOR = 1e150


@step
def total(values: np.ndarray) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@step
def dot(first: np.ndarray, second: np.ndarray) -> float:
    result = 0.0
    for i in range(len(first)):
        result += first[i] * second[i]
    return result


@step
def row_dot(matrix: np.ndarray, row: int, vector: np.ndarray) -> float:
    """matrix[row] @ vector."""
    result = 0.0
    for i in range(len(vector)):
        result += matrix[row, i] * vector[i]
    return result


@step
def combine_rows(factors: np.ndarray, matrix: np.ndarray, out: np.ndarray) -> None:
    """out = factors @ matrix. Rows go four at a time, which spares three passes over `out`."""
    for i in range(len(out)):
        out[i] = 0
    for quarter in range(len(factors) // 4):
        j = 4 * quarter
        a, b, c, d = factors[j], factors[j + 1], factors[j + 2], factors[j + 3]
        for i in range(len(out)):
            out[i] += a * matrix[j, i] + b * matrix[j + 1, i] + c * matrix[j + 2, i] + d * matrix[j + 3, i]
    for j in range(len(factors) // 4 * 4, len(factors)):
        factor = factors[j]
        for i in range(len(out)):
            out[i] += factor * matrix[j, i]


@step
def largest_size(values: np.ndarray) -> float:
    """max |value|, or NaN if there is one. Sizes sort as their bits do, and a maximum of integers is vectorised."""
    bits = 0
    for i in range(len(values)):
        bits = max(bits, np.float64(values[i]).view(np.int64) & _MAGNITUDE)  # type: ignore[assignment]
    return np.int64(bits).view(np.float64)


@step
def log_product(values: np.ndarray) -> float:
    """Σ ln(value) for values between 1e-150 and 1e150, with a logarithm only where their product nears its limits."""
    result = 0.0
    product = 1.0
    for i in range(len(values)):
        product *= values[i]
        if not 1 / _LARGEST_FACTOR < product < _LARGEST_FACTOR:
            result += np.log(product)
            product = 1.0
    return result + np.log(product)
