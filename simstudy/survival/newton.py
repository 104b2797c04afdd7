"""Newton's method for the likelihood of a parametric model."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from simstudy.compiled import kernel, template
from simstudy.loops import combine_rows, dot, largest_size, row_dot
from simstudy.survival.matrices import cholesky, count, solve

TOLERANCE = 1e-10  # of the gain that is left, relative to the log-likelihood
MAX_STEPS = 200
MAX_HALVINGS = 50
LONGEST_STEP = 3.0
LARGE_STEP = 0.01
NEGLIGIBLE = 1e-12  # of the largest curvature

# A kernel from the data and the parameters to the log-likelihood, score and information.
Derivatives = Callable[[Any, np.ndarray], tuple[float, np.ndarray, np.ndarray]]


class Maximum(NamedTuple):
    theta: np.ndarray
    log_likelihood: float
    next_step: np.ndarray
    converged: bool
    flat: bool  # the likelihood has stopped rising, but some parameter has not stopped moving


@template
def maximise(derivatives: Derivatives, data: Any, start: np.ndarray, free: np.ndarray) -> Maximum:
    """Over the `free` parameters. The others keep their starting values."""
    theta = start
    value, score, information = derivatives(data, theta)
    move = np.zeros(len(theta))
    converged = flat = False
    for _ in range(MAX_STEPS):
        move, is_curved = _newton_step(score, information, free)
        if dot(score, move) <= TOLERANCE * max(abs(value), 1):
            converged = True
            flat = not is_curved or largest_size(move) > LARGE_STEP
            break
        share = min(1, LONGEST_STEP / largest_size(move))
        trial = np.empty(len(theta))
        for halving in range(MAX_HALVINGS):
            for j in range(len(theta)):
                trial[j] = theta[j] + share / 2**halving * move[j]
            trial_value, score, information = derivatives(data, trial)
            if trial_value > value and largest_size(information.ravel()) < np.inf:
                break
        else:
            break
        theta = trial
        value = trial_value
    return Maximum(theta, value, move, converged, flat)


@kernel
def _newton_step(score: np.ndarray, information: np.ndarray, free: np.ndarray) -> tuple[np.ndarray, bool]:
    """The step, and whether the likelihood is strictly concave. If not, each curvature is taken as its size."""
    negligible = NEGLIGIBLE * largest_size(information.ravel())
    factor, curved = cholesky(information, negligible, free)
    if count(curved) == count(free):
        return solve(factor, score), True
    of_free = np.empty(information.shape)
    for j in range(len(score)):
        for k in range(len(score)):
            of_free[j, k] = information[j, k] * free[j] * free[k]
        score[j] *= free[j]
    curvature, vectors = np.linalg.eigh(of_free)
    axes = vectors.T
    along = np.empty(len(score))
    for j in range(len(score)):
        along[j] = row_dot(axes, j, score) / max(abs(curvature[j]), negligible)
    move = np.empty(len(score))
    combine_rows(along, axes, move)
    for j in range(len(score)):
        move[j] *= free[j]
    return move, False
