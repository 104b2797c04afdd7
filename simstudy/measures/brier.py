"""The Brier score of predicted survival curves (Graf et al. 1999)."""

from typing import Any

import numpy as np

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
        survival = model.predict_survival(X[rows], middles)
        alive = np.clip((time[rows, None] - edges[:-1]) / edges[1], 0, 1)
        total += (alive * (1 - survival) ** 2).sum(axis=0) @ alive_weights
        total += failed_weights[rows] @ ((1 - alive) * survival**2).sum(axis=1)
    return float(total / len(time) / _TIMES)
