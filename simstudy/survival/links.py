"""Models of the form P(T ≤ t | x) = F(z), where z rises with ln t and is linear in the parameters.

F is the extreme value law (proportional hazards), the logistic (proportional odds) or the normal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from simstudy.compiled import kernel

_LARGEST_Z = 30  # keeps e^z finite
_MAX_HALVINGS = 30

RowTerms = tuple[np.ndarray, np.ndarray, np.ndarray]


class Link(NamedTuple):
    """`terms(z, event)` gives each row's log-likelihood, its slope in z, and minus its curvature."""

    cdf: Callable[[np.ndarray], np.ndarray]
    terms: Callable[[np.ndarray, np.ndarray], RowTerms]
    unit: float  # the size of an effect that is as visible as a log hazard ratio of 1


def _extreme_value_cdf(z: np.ndarray) -> np.ndarray:
    return -np.expm1(-np.exp(np.minimum(z, _LARGEST_Z)))


def _extreme_value_terms(z: np.ndarray, event: np.ndarray) -> RowTerms:
    hazard = np.exp(np.minimum(z, _LARGEST_Z))
    return event * z - hazard, event - hazard, hazard


def _logistic_terms(z: np.ndarray, event: np.ndarray) -> RowTerms:
    p = special.expit(z)
    count = 1.0 + event
    return event * z - count * np.logaddexp(0, z), event - count * p, count * p * (1 - p)


def _normal_terms(z: np.ndarray, event: np.ndarray) -> RowTerms:
    log_density = -(z**2 + np.log(2 * np.pi)) / 2
    log_tail = special.log_ndtr(-z)
    hazard = np.exp(log_density - log_tail)
    curvature = np.clip(hazard * (hazard - z), 0, 1)
    return np.where(event, log_density, log_tail), np.where(event, -z, -hazard), np.where(event, 1, curvature)


LINKS = {
    "hazards": Link(_extreme_value_cdf, _extreme_value_terms, 1.0),
    "odds": Link(special.expit, _logistic_terms, 1.4),
    "normal": Link(special.ndtr, _normal_terms, 0.8),
}


class Likelihood(NamedTuple):
    """Of θ, where z = design·θ. `slopes` holds, for each event, the derivative in ln t of the `timed` columns."""

    link: Link
    design: np.ndarray
    slopes: np.ndarray
    timed: np.ndarray
    event: np.ndarray

    def value(self, theta: np.ndarray) -> float:
        slope = self.slopes @ theta[self.timed]
        if slope.min() <= 0:
            return -np.inf
        return float(self.link.terms(self.design @ theta, self.event)[0].sum() + np.log(slope).sum())

    def derivatives(self, theta: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """The log-likelihood, score and information."""
        values, residual, weight = self.link.terms(self.design @ theta, self.event)
        return _summed(self.design, self.slopes, self.timed, theta, values, residual, weight)

    def quadratic(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G and b of the expansion b'θ − ½ θ'Gθ about θ."""
        _, score, information = self.derivatives(theta)
        return information, score + information @ theta

    def toward(self, theta: np.ndarray, target: np.ndarray, allowance: float) -> np.ndarray:
        """The longest of the halving steps toward `target` that loses no more than the allowance."""
        least = self.value(theta) - allowance
        steps = (theta + (target - theta) / 2**k for k in range(_MAX_HALVINGS))
        return next((step for step in steps if self.value(step) >= least), theta)


@kernel
def _summed(
    design: np.ndarray,
    slopes: np.ndarray,
    timed: np.ndarray,
    theta: np.ndarray,
    values: np.ndarray,
    residual: np.ndarray,
    weight: np.ndarray,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The rows' terms, added up with those of ln(dz / d ln t) at each event."""
    slope = slopes @ theta[timed]
    value = values.sum() + np.log(slope).sum() if slope.min() > 0 else -np.inf
    score = residual @ design
    information = (design.T * weight) @ design
    relative = slopes.T / slope
    for j in range(len(timed)):
        score[timed[j]] += relative[j].sum()
        for k in range(len(timed)):
            information[timed[j], timed[k]] += (relative[j] * relative[k]).sum()
    return value, score, information
