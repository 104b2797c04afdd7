"""One method's simulated power at some sample sizes, and the size at which it reaches a target."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from simstudy.evaluation.intervals import Z_95

_NEIGHBOURHOOD = 1.6  # sizes within this factor of the answer are fitted
_SCORING_STEPS = 25


class Point(NamedTuple):
    n: int
    rejections: int
    replicates: int
    failed: int  # which count as not rejecting
    events: float
    duration: float

    @property
    def power(self) -> float:
        return self.rejections / self.replicates


class Crossing(NamedTuple):
    n: float
    lower: float
    upper: float


def crossing(points: list[Point], target: float, guess: float) -> Crossing | None:
    """Where a probit line in √n, fitted to the points near the guess, reaches the target, with Fieller's interval.

    For a test statistic that is about normal, that line is the power curve. It is None if the line does not clearly rise.
    """
    nearest = sorted(points, key=lambda point: abs(np.log(point.n / guess)))
    near = nearest[:2] + [point for point in nearest[2:] if 1 / _NEIGHBOURHOOD <= point.n / guess <= _NEIGHBOURHOOD]
    design = np.column_stack([np.ones(len(near)), np.sqrt([point.n / guess for point in near]) - 1])
    trials = np.array([point.replicates for point in near])
    observed = np.array([point.rejections + 0.5 for point in near]) / (trials + 1)
    line = ndtri(observed)
    for _ in range(_SCORING_STEPS):
        power = ndtr(line).clip(1e-9, 1 - 1e-9)
        density = np.exp(-(line**2) / 2) / np.sqrt(2 * np.pi)
        weighted = design.T * trials * density**2 / (power * (1 - power))
        covariance = np.linalg.pinv(weighted @ design)
        level, slope = covariance @ weighted @ (line + (observed - power) / density)
        line = (design @ [level, slope]).clip(-6, 6)

    # The limits are the x at which the line is 1.96 standard errors from the target.
    gap = level - ndtri(target)
    quadratic = np.outer([gap, slope], [gap, slope]) - Z_95**2 * covariance
    if slope <= 0 or quadratic[1, 1] <= 0:
        return None
    lower, upper = np.sort(np.roots([quadratic[1, 1], 2 * quadratic[0, 1], quadratic[0, 0]]).real)
    return Crossing(*(guess * max(1 + x, 0) ** 2 for x in (-gap / slope, lower, upper)))
