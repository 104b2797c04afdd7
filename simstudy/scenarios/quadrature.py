"""Means of min(T, τ) under any time law, by Gauss-Legendre quadrature of its survival function."""

from itertools import pairwise

import numpy as np

from simstudy.scenarios.laws import TimeLaw

PANELS = 12  # on each side of H = 0.1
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
        for left, right in pairwise(edges):
            t = np.exp(left + (right - left) * (_NODES[:, None] + 1) / 2)
            mass = np.exp(-law.cumulative_hazard(t)) * (right - left) / 2
            for name, slope in (("log", 1), ("identity", t), ("square", 2 * t**2)):
                moments[name] += _WEIGHTS @ (mass * slope)
        if horizon is None:
            for power, name in enumerate(moments):
                tail = np.exp(power * high - 60)
                moments[name][np.isinf(marks[-1]) | (tail > 1e-4 * np.abs(moments[name]) + 1e-20)] = np.inf
    return moments
