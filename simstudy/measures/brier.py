"""The Brier score of predicted survival curves (Graf et al. 1999)."""

from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import unpack

_TIMES = 50
_BLOCK_ROWS = 2**14


def integrated_brier(model: Any, X: np.ndarray, y: np.ndarray, horizon: float) -> float:
    """The mean of {1(T > t) − S(t | x)}² over rows, with inverse censoring weights, and over t in (0, horizon).

    Time is cut into 50 equal parts, in each of which S has its value at the middle.
    """
    time, event = unpack(y)
    table = risk_table(time, event)
    edges = np.linspace(0, horizon, _TIMES + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    # A row counts as alive with weight 1/Ĝ(t), and after its event with weight 1/Ĝ(T−).
    alive_weights = 1 / table.uncensored[np.minimum(np.searchsorted(table.times, middles), len(table.times) - 1)]
    failed_weights = event / table.uncensored[table.position]

    total = 0.0
    for rows in (slice(start, start + _BLOCK_ROWS) for start in range(0, len(time), _BLOCK_ROWS)):
        survival = np.ascontiguousarray(model.predict_survival(X[rows], middles), float)
        total += _squared_errors(survival, time[rows] / edges[1], alive_weights, failed_weights[rows])
    return total / len(time) / _TIMES


@kernel
def _squared_errors(
    survival: np.ndarray, parts_lived: np.ndarray, alive_weights: np.ndarray, failed_weights: np.ndarray
) -> float:
    total = 0.0
    for i in range(len(survival)):
        for k in range(survival.shape[1]):
            alive = min(max(parts_lived[i] - k, 0.0), 1.0)
            total += alive * alive_weights[k] * (1 - survival[i, k]) ** 2
            total += (1 - alive) * failed_weights[i] * survival[i, k] ** 2
    return total
