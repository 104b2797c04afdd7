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
_NODES = chebyshev.chebpts2(19)
_TO_COEFFICIENTS = np.linalg.inv(chebyshev.chebvander(_NODES, 18)).T.copy()


def interpolate(
    tabulate: Callable[[np.ndarray], np.ndarray], eta: np.ndarray, which: np.ndarray | None = None
) -> np.ndarray:
    """f_j(η_i) for each row i, with j = which[i], where `tabulate(nodes)[j]` is f_j at ascending nodes."""
    which = np.zeros(len(eta), np.int64) if which is None else which
    values = np.empty(len(eta))
    waiting = np.arange(len(eta))
    while len(waiting):
        middle = eta[waiting].min() + 1
        inside = eta[waiting] <= middle + 1
        rows, waiting = waiting[inside], waiting[~inside]
        coefficients = tabulate(middle + _NODES) @ _TO_COEFFICIENTS
        values[rows] = _clenshaw(coefficients, which[rows], eta[rows] - middle)
    return values


@kernel
def _clenshaw(coefficients: np.ndarray, which: np.ndarray, x: np.ndarray) -> np.ndarray:
    values = np.empty(len(x))
    for i in range(len(x)):
        b1 = b2 = 0.0
        for k in range(18, 0, -1):
            b1, b2 = 2 * x[i] * b1 + (coefficients[which[i], k] - b2), b1
        values[i] = x[i] * b1 - b2 + coefficients[which[i], 0]
    return values
