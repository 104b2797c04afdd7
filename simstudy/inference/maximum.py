"""The chance that the largest of several positively correlated normal statistics exceeds a value.

Write them as Z = Aξ, with independent ξ and principal axes in A. Every Z rises with ξ₁, so given the other axes
the event is a tail of ξ₁. That tail is integrated over ξ₂ piece by piece, between the points where another Z
becomes the largest, and over any further axes on a fixed grid. The correlation matrix may be singular.
"""

import math
from functools import cache
from itertools import product

import numpy as np

from simstudy.compiled import kernel

_NEGLIGIBLE_VARIANCE = 1e-9
_FIXED_BREAKS = np.array([-8.0, -4.5, -2.0, 0.0, 2.0, 4.5, 8.0])
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(7)
_THIRD_AXIS = np.linspace(-6, 6, 61)
_NODES_A_FURTHER_AXIS = 7
_ANGLES = np.linspace(0, np.pi, 24, endpoint=False)


def largest_exceeds(z: np.ndarray, correlation: np.ndarray, two_sided: bool) -> np.ndarray:
    """P(max Z ≥ z), or P(max |Z| ≥ |z|), for each z and its correlation matrix."""
    variances, axes = np.linalg.eigh(correlation)
    loadings = (axes * np.sqrt(variances.clip(0))[:, None, :])[:, :, ::-1]
    first = np.abs(loadings[:, :, :1]).clip(1e-12)
    slopes = loadings[:, :, 1:] / first
    limits = (np.abs(z) if two_sided else z)[:, None] / first[:, :, 0]
    other_axes = np.maximum((variances > _NEGLIGIBLE_VARIANCE).sum(axis=1) - 1, 1)
    chances = np.empty(len(z))
    for count in np.unique(other_axes):
        chosen = other_axes == count
        own = _turned(slopes[chosen, :, :count]) if count > 1 else slopes[chosen, :, :1]
        chances[chosen] = _integrate(limits[chosen], np.ascontiguousarray(own), *_grid(count - 1), two_sided)
    return chances.clip(0, 1)


def _turned(slopes: np.ndarray) -> np.ndarray:
    """With ξ₂ and ξ₃ rotated so that every change of the largest Z crosses ξ₂, which leaves ξ₃ a smooth integrand."""
    plane = slopes[:, :, 0] + 1j * slopes[:, :, 1]
    first, second = np.triu_indices(slopes.shape[1], 1)
    turns = np.exp(1j * _ANGLES)
    gaps = (plane[:, first] - plane[:, second])[:, :, None] * turns
    crossing = (np.abs(gaps.real) + 1e-9) / (np.abs(gaps) + 1e-9)
    plane = plane * turns[crossing.min(axis=1).argmax(axis=1), None]
    return np.dstack([plane.real, plane.imag, slopes[:, :, 2:]])


@cache
def _grid(axes: int) -> tuple[np.ndarray, np.ndarray]:
    """Points and weights for so many standard normal variables: ξ₃, and those after it, which matter far less."""
    third = (_THIRD_AXIS, np.exp(-(_THIRD_AXIS**2) / 2))
    further = np.polynomial.hermite_e.hermegauss(_NODES_A_FURTHER_AXIS)
    rules = [third, *[further] * axes][:axes]
    points = np.array(list(product(*(nodes for nodes, _ in rules))), float)
    weights = np.array([math.prod(row) for row in product(*(weights for _, weights in rules))], float)
    return points, weights / weights.sum()


@kernel
def _integrate(
    limits: np.ndarray, slopes: np.ndarray, points: np.ndarray, weights: np.ndarray, two_sided: bool
) -> np.ndarray:
    chances = np.zeros(len(limits))
    shifts = np.empty(limits.shape[1])
    for trial in range(len(limits)):
        for point, weight in zip(points, weights):
            for j in range(len(shifts)):
                shifts[j] = 0
                for axis in range(len(point)):
                    shifts[j] += slopes[trial, j, 1 + axis] * point[axis]
            chances[trial] += weight * _plane_chance(limits[trial], shifts, slopes[trial, :, 0], two_sided)
    return chances


@kernel
def _plane_chance(limits: np.ndarray, shifts: np.ndarray, slopes: np.ndarray, two_sided: bool) -> float:
    """P(ξ₁ + slope·ξ₂ + shift ≥ limit for some statistic), with the mirror event too if `two_sided`."""
    signs = (1.0, -1.0) if two_sided else (1.0, 1.0)
    breaks = list(_FIXED_BREAKS)
    for j in range(len(limits)):
        for other in range(j):
            for sign in signs:
                for other_sign in signs:
                    gap = (sign * limits[j] - shifts[j]) - (other_sign * limits[other] - shifts[other])
                    crossing = gap / (slopes[j] - slopes[other])
                    if abs(crossing) < _FIXED_BREAKS[-1] and crossing not in breaks:
                        breaks.append(crossing)
    edges = np.array(breaks)
    edges.sort()

    total = 0.0
    for piece in range(len(edges) - 1):
        half = (edges[piece + 1] - edges[piece]) / 2
        for node, weight in zip(_NODES, _WEIGHTS):
            x = edges[piece] + half * (1 + node)
            upper = np.inf
            lower = -np.inf
            for j in range(len(limits)):
                upper = min(upper, limits[j] - shifts[j] - slopes[j] * x)
                lower = max(lower, -limits[j] - shifts[j] - slopes[j] * x)
            tails = math.erfc(upper / math.sqrt(2)) + (math.erfc(-lower / math.sqrt(2)) if two_sided else 0.0)
            total += half * weight * math.exp(-x * x / 2) * min(tails / 2, 1.0)
    return total / math.sqrt(2 * math.pi)
