"""Means of min(T, τ) under any time law, by Gauss-Legendre quadrature of its survival function."""

import numpy as np

from simstudy.compiled import kernel
from simstudy.exponential import exp
from simstudy.scenarios.laws import TimeLaw

PANELS = 12  # on each side of H = 0.1
_ENTRIES = 2**15  # times at which the law is asked at once
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def restricted_moments(law: TimeLaw, rows: int, horizon: float | None, panels: int = PANELS) -> dict[str, np.ndarray]:
    """E g(Y) for each row, with Y = min(T, τ) and g the "log", "identity" and "square".

    E g(Y) = g(t₀) + ∫ g'(t) S(t) dt, taken over ln t from where H = 1e-12 to where H = 60 or t = τ.
    A mean that does not exist is infinite.
    """
    with np.errstate(all="ignore"):
        marks = [law.invert(np.full(rows, hazard)) for hazard in (1e-12, 0.1, 60.0)]
        low, middle, high = (np.log(np.clip(t, 1e-300, horizon or 1e100)) for t in marks)
        kinks = [np.clip(np.log(kink), low, high) for kink in law.kinks()]
        steps = [np.linspace(low, middle, panels, endpoint=False), np.linspace(middle, high, panels + 1)]
        edges = np.sort(np.vstack([*steps, *kinks]), axis=0)
        moments = {"log": low.copy(), "identity": np.exp(low), "square": np.exp(2 * low)}
        at_once = max(1, _ENTRIES // (rows * len(_NODES)))
        for first in range(0, len(edges) - 1, at_once):
            t, weights = _nodes(edges[first : first + at_once + 1])
            hazard = np.ascontiguousarray(law.cumulative_hazard(t), float).reshape(t.shape)
            _add_integrals(*moments.values(), t, weights, hazard)
        if horizon is None:
            for power, name in enumerate(moments):
                tail = np.exp(power * high - 60)
                moments[name][np.isinf(marks[-1]) | (tail > 1e-4 * np.abs(moments[name]) + 1e-20)] = np.inf
    return moments


@kernel
def _nodes(edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The times and weights of the panels between these values of ln t, with a column for each row."""
    t = np.empty(((len(edges) - 1) * len(_NODES), edges.shape[1]))
    weights = np.empty(t.shape)
    for k in range(len(t)):
        panel, node = divmod(k, len(_NODES))
        for i in range(t.shape[1]):
            half_width = (edges[panel + 1, i] - edges[panel, i]) / 2
            t[k, i] = exp(edges[panel, i] + half_width * (_NODES[node] + 1))
            weights[k, i] = half_width * _WEIGHTS[node]
    return t, weights


@kernel
def _add_integrals(
    log: np.ndarray, identity: np.ndarray, square: np.ndarray, t: np.ndarray, weights: np.ndarray, hazard: np.ndarray
) -> None:
    for k in range(len(t)):
        for i in range(t.shape[1]):
            mass = exp(-hazard[k, i]) * weights[k, i]
            log[i] += mass
            identity[i] += mass * t[k, i]
            square[i] += mass * 2 * t[k, i] * t[k, i]
