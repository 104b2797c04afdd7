"""Cox predictions for n rows from a few curves, since they are smooth in the linear predictor η.

Any f(η) = Σ w_k exp(−c_k e^η) with c_k ≥ 0 is analytic, and at most Σ|w_k| in size, on |Im η| < π/2.
On a panel of width 2, the Chebyshev interpolant of degree 18 is therefore within 4ρ⁻¹⁸/(ρ − 1) < 4e-10
times Σ|w_k| of f, where ρ = π/2 + √(1 + π²/4).
"""

from collections.abc import Callable

import numpy as np
from numpy.polynomial import chebyshev

from simstudy.compiled import kernel

ERROR_BOUND = 4e-10
_DEGREE = 18
_NODES = chebyshev.chebpts2(_DEGREE + 1)
_NODES_FROM_START = _NODES + 1
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, _DEGREE)).T.copy()


def interpolate(
    tabulate: Callable[[np.ndarray], np.ndarray], eta: np.ndarray, which: np.ndarray | None = None
) -> np.ndarray:
    """f_j(η_i) for each row i, with j = which[i], where `tabulate(nodes)[j]` is f_j at ascending nodes."""
    which = np.zeros(len(eta), np.int64) if which is None else which
    values = np.full(len(eta), np.nan)
    start = eta.min(initial=np.inf)
    while start < np.inf:
        coefficients = tabulate(start + _NODES_FROM_START) @ _TO_COEFFICIENTS
        start = _fill_panel(values, coefficients, which, eta, start)
    return values


@kernel
def _fill_panel(
    values: np.ndarray, coefficients: np.ndarray, which: np.ndarray, eta: np.ndarray, start: float
) -> float:
    """By Clenshaw's recurrence, for the rows from `start` to `start` + 2. Returns the start of the next panel."""
    next_start = np.inf
    for i in range(len(eta)):
        x = eta[i] - start
        if x > 2:
            next_start = min(next_start, eta[i])
        elif x >= 0:
            x -= 1
            row = which[i]
            b1 = b2 = 0.0
            for k in range(_DEGREE, 0, -1):
                b1, b2 = 2 * x * b1 + (coefficients[row, k] - b2), b1
            values[i] = x * b1 - b2 + coefficients[row, 0]
    return next_start
