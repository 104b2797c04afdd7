"""Newton's method for the likelihood of a parametric model."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel

TOLERANCE = 1e-10  # of the gain that is left, relative to the log-likelihood
MAX_STEPS = 200
MAX_HALVINGS = 50
LONGEST_STEP = 3.0
LARGE_STEP = 0.01

# From the parameters to the log-likelihood, score and information.
Derivatives = Callable[[np.ndarray], tuple[float, np.ndarray, np.ndarray]]


class Maximum(NamedTuple):
    theta: np.ndarray
    log_likelihood: float
    next_step: np.ndarray
    converged: bool
    flat: bool  # the likelihood has stopped rising, but some parameter has not stopped moving


def maximise(derivatives: Derivatives, start: np.ndarray) -> Maximum:
    """Steps use the absolute value of the curvature, so the likelihood need not be concave."""
    theta = start
    value, score, information = derivatives(theta)
    for _ in range(MAX_STEPS):
        step, length, gain, is_curved = _newton_step(np.ascontiguousarray(score), np.ascontiguousarray(information))
        if gain <= TOLERANCE * max(abs(value), 1):
            return Maximum(theta, value, step, True, not is_curved or length > LARGE_STEP)
        step *= min(1, LONGEST_STEP / length)
        for _ in range(MAX_HALVINGS):
            trial = derivatives(theta + step)
            if trial[0] > value and np.isfinite(trial[2]).all():
                break
            step /= 2
        else:
            break
        theta = theta + step
        value, score, information = trial
    return Maximum(theta, value, np.zeros(len(theta)), False, False)


@kernel
def _newton_step(score: np.ndarray, information: np.ndarray) -> tuple[np.ndarray, float, float, bool]:
    """The step, its largest entry, the gain that it promises, and whether the likelihood is strictly concave."""
    curvature, axes = np.linalg.eigh(information)
    negligible = 1e-12 * np.abs(curvature).max()
    step = axes @ (score @ axes / np.maximum(np.abs(curvature), negligible))
    return step, np.abs(step).max(), score @ step, curvature[0] >= negligible
