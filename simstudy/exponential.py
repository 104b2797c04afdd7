"""e^x for kernels and long arrays. The C library's takes one value at a time; a loop over this one is vectorised."""

import math

import numpy as np

from simstudy.compiled import exact_step, kernel

_LN2_HIGH = 0.6931471803691238  # ln 2 in two parts, of which the first times a whole number is exact
_LN2_LOW = 1.9082149292705877e-10
_ROUNDER = 1.5 * 2**52 + 1023  # adding it rounds to a whole number, and leaves that as a float's exponent
# The Taylor series in fours, from the highest powers down, so that the processor can work on several at once.
_TAYLOR = tuple(tuple(1 / math.factorial(power) for power in range(first, first + 4)) for first in (9, 5, 1))
_LOWEST = -708.0
_HIGHEST = 709.0


@exact_step
def exp(x: float) -> float:
    """2^k e^r, where x = k ln 2 + r. It is right to 5e-16 of its size, 0 below −708 and infinite above 709."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    k = rounded - _ROUNDER
    r = x - k * _LN2_HIGH - k * _LN2_LOW
    square = r * r
    series = 0.0
    for a, b, c, d in _TAYLOR:
        series = series * (square * square) + ((a + b * r) + square * (c + d * r))
    power_of_two = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    value = 0.0 if x < _LOWEST else (1 + r * series) * power_of_two
    return np.inf if x > _HIGHEST else value


def exponentials(x: np.ndarray) -> np.ndarray:
    """As np.exp, which is vectorised only on processors with AVX-512."""
    return _exponentials(x.ravel()).reshape(x.shape)


@kernel
def _exponentials(x: np.ndarray) -> np.ndarray:
    values = np.empty(len(x))
    for i in range(len(x)):
        values[i] = exp(x[i])
    return values
