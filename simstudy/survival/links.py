"""Models of the form P(T ≤ t | x) = F(z), where z rises with ln t and is linear in the parameters.

F is the extreme value law (proportional hazards), the logistic (proportional odds) or the normal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.loops import combine_rows, log_product, row_dot, total
from simstudy.survival.matrices import add_gram
from simstudy.survival.normal import log_cdf, log_density

EXTREME_VALUE, LOGISTIC, NORMAL = range(3)
_LARGEST_Z = 30.0  # keeps e^z finite
_MAX_HALVINGS = 30


class Link(NamedTuple):
    law: int  # by which kernels know it
    cdf: Callable[[np.ndarray], np.ndarray]
    unit: float  # the size of an effect that is as visible as a log hazard ratio of 1

    def terms(self, z: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's log-likelihood, its slope in z, and minus its curvature."""
        return _terms(self.law, z, event)


def _extreme_value_cdf(z: np.ndarray) -> np.ndarray:
    return -np.expm1(-np.exp(np.minimum(z, _LARGEST_Z)))


LINKS = {
    "hazards": Link(EXTREME_VALUE, _extreme_value_cdf, 1.0),
    "odds": Link(LOGISTIC, special.expit, 1.4),
    "normal": Link(NORMAL, special.ndtr, 0.8),
}


@kernel
def _terms(law: int, z: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    value = np.empty(len(z))
    slope = np.empty(len(z))
    curvature = np.empty(len(z))
    for i in range(len(z)):
        if law == EXTREME_VALUE:
            value[i], slope[i], curvature[i] = _extreme_value_terms(z[i], event[i])
        elif law == LOGISTIC:
            value[i], slope[i], curvature[i] = _logistic_terms(z[i], event[i])
        else:
            value[i], slope[i], curvature[i] = _normal_terms(z[i], event[i])
    return value, slope, curvature


@step
def _extreme_value_terms(z: float, event: bool) -> tuple[float, float, float]:
    hazard = exp(min(z, _LARGEST_Z))
    return event * z - hazard, event - hazard, hazard


@step
def _logistic_terms(z: float, event: bool) -> tuple[float, float, float]:
    lesser_odds = exp(-abs(z))
    p = (1.0 if z > 0 else lesser_odds) / (1 + lesser_odds)
    log_survival = -max(z, 0.0) - np.log1p(lesser_odds)
    count = 1.0 + event
    return event * z + count * log_survival, event - count * p, count * p * (1 - p)


@step
def _normal_terms(z: float, event: bool) -> tuple[float, float, float]:
    if event:
        return log_density(z), -z, 1.0
    log_tail = log_cdf(-z)
    hazard = exp(log_density(z) - log_tail)
    return log_tail, -hazard, min(max(hazard * (hazard - z), 0.0), 1.0)


class Likelihood(NamedTuple):
    """Of θ, where z = θ·columns. `slopes` holds the derivatives in ln t of the `timed` columns, at each event."""

    law: int
    columns: np.ndarray
    slopes: np.ndarray
    timed: np.ndarray
    event: np.ndarray

    def value(self, theta: np.ndarray) -> float:
        return _rows(self, theta)[0]

    def quadratic(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G and b of the expansion b'θ − ½ θ'Gθ about θ."""
        _, score, information = derivatives(self, theta)
        return information, score + information @ theta

    def toward(self, theta: np.ndarray, target: np.ndarray, allowance: float) -> np.ndarray:
        """The longest of the halving steps toward `target` that loses no more than the allowance."""
        least = self.value(theta) - allowance
        trials = (theta + (target - theta) / 2**k for k in range(_MAX_HALVINGS))
        return next((trial for trial in trials if self.value(trial) >= least), theta)


@kernel
def _rows(likelihood: Likelihood, theta: np.ndarray) -> tuple:
    """The log-likelihood, each row's slope and curvature, and each event's dz / d ln t, which must be positive."""
    z = np.empty(len(likelihood.event))
    combine_rows(theta, likelihood.columns, z)
    values, residual, weight = _terms(likelihood.law, z, likelihood.event)
    of_timed = np.empty(len(likelihood.timed))
    for j, column in enumerate(likelihood.timed):
        of_timed[j] = theta[column]
    pace = np.empty(likelihood.slopes.shape[1])
    combine_rows(of_timed, likelihood.slopes, pace)
    rises = True
    for e in range(len(pace)):
        rises &= pace[e] > 0
    return total(values) + log_product(pace) if rises else -np.inf, residual, weight, pace


@kernel
def derivatives(likelihood: Likelihood, theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The log-likelihood, score and information."""
    value, residual, weight, pace = _rows(likelihood, theta)
    score = np.empty(len(theta))
    for j in range(len(theta)):
        score[j] = row_dot(likelihood.columns, j, residual)
    information = np.zeros((len(theta), len(theta)))
    add_gram(information, likelihood.columns, weight)

    # What each event's ln(dz / d ln t) adds.
    reciprocal = np.empty(len(pace))
    square = np.empty(len(pace))
    for e in range(len(pace)):
        reciprocal[e] = 1 / pace[e]
        square[e] = reciprocal[e] * reciprocal[e]
    of_timed = np.zeros((len(likelihood.timed), len(likelihood.timed)))
    add_gram(of_timed, likelihood.slopes, square)
    for j, column in enumerate(likelihood.timed):
        score[column] += row_dot(likelihood.slopes, j, reciprocal)
        for k, other in enumerate(likelihood.timed):
            information[column, other] += of_timed[j, k]
    return value, score, information
