"""A flexible survival model, P(T ≤ t | x, a) = F(s(ln t, a) + η(x, a)), with s piecewise linear.

F is the extreme value law (proportional hazards), the logistic (proportional odds) or the normal.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special


class Link(NamedTuple):
    """`terms(z, event)` gives each row's log-likelihood, its slope in z, and minus its curvature."""

    cdf: Callable[[np.ndarray], np.ndarray]
    terms: Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray, np.ndarray]]
    unit: float  # the size of an effect that is as visible as a log hazard ratio of 1


def _hazards(z: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    hazard = np.exp(np.minimum(z, 30))
    return event * z - hazard, event - hazard, hazard


def _odds(z: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    p, count = special.expit(z), 1.0 + event
    return event * z - count * np.logaddexp(0, z), event - count * p, count * p * (1 - p)


def _normal(z: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    log_density, log_tail = -(z**2 + np.log(2 * np.pi)) / 2, special.log_ndtr(-z)
    hazard = np.exp(log_density - log_tail)
    curvature = np.clip(hazard * (hazard - z), 0, 1)
    return np.where(event, log_density, log_tail), np.where(event, -z, -hazard), np.where(event, 1, curvature)


LINKS = {
    "hazards": Link(lambda z: -np.expm1(-np.exp(np.minimum(z, 30))), _hazards, 1.0),
    "odds": Link(special.expit, _odds, 1.4),
    "normal": Link(special.ndtr, _normal, 0.8),
}


class Clock:
    """The columns of s: standardised log time, and a hinge at each quartile of the event times."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.earliest = time[time > 0].min() / 2
        log_times = np.log(np.maximum(time[event], self.earliest))
        self.centre, self.spread = log_times.mean(), max(log_times.std(), 0.1)
        knots = np.unique(np.quantile(log_times, [0.25, 0.5, 0.75], method="lower"))
        self.knots = (
            knots[(knots > log_times.min()) & (knots < log_times.max())] - self.centre
        ) / self.spread

    def position(self, time: np.ndarray) -> np.ndarray:
        return (np.log(np.maximum(time, self.earliest)) - self.centre) / self.spread

    def columns(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns at these positions, and their derivatives."""
        beyond = u[:, None] - self.knots
        return np.column_stack([u, np.maximum(beyond, 0)]), np.column_stack([np.ones(len(u)), beyond > 1e-9])

    def grid(self, horizon: float, scale: str) -> tuple[np.ndarray, np.ndarray]:
        """Midpoints and widths for E g(min(T, τ)) = g(τ) − ∫ F dg."""
        edges = np.linspace(-5, self.position(np.array(horizon)), 51)
        log_time = self.centre + self.spread * edges
        return (edges[1:] + edges[:-1]) / 2, np.diff(log_time if scale == "log" else np.exp(log_time))


class Likelihood:
    """Of θ, where z = design·θ. `slopes` holds dz/du at the events, for the `timed` columns."""

    def __init__(
        self, link: Link, design: np.ndarray, slopes: np.ndarray, timed: np.ndarray, event: np.ndarray
    ) -> None:
        self.link, self.design, self.slopes, self.timed, self.event = link, design, slopes, timed, event

    def value(self, theta: np.ndarray) -> float:
        slope = self.slopes @ theta[self.timed]
        if slope.min() <= 0:
            return -np.inf
        return float(self.link.terms(self.design @ theta, self.event)[0].sum() + np.log(slope).sum())

    def quadratic(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G and b of the expansion b'θ − ½ θ'Gθ about θ."""
        _, residual, weight = self.link.terms(self.design @ theta, self.event)
        weighted, relative = (
            self.design * np.sqrt(weight)[:, None],
            self.slopes / (self.slopes @ theta[self.timed])[:, None],
        )
        G, score = weighted.T @ weighted, residual @ self.design
        G[np.ix_(self.timed, self.timed)] += relative.T @ relative
        score[self.timed] += relative.sum(axis=0)
        return G, score + G @ theta

    def toward(self, theta: np.ndarray, target: np.ndarray, allowance: float) -> np.ndarray:
        """The longest of the halving steps toward `target` that loses no more than the allowance."""
        least = self.value(theta) - allowance
        steps = (theta + (target - theta) / 2**k for k in range(30))
        return next((step for step in steps if self.value(step) >= least), theta)
