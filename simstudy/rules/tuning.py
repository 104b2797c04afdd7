"""Choosing a support vector machine's cost by cross-validation."""

from typing import NamedTuple

import numpy as np

from simstudy.rules.svm import Path, gaussian_path, linear_path


class TunedSVM(NamedTuple):
    dual: np.ndarray
    intercept: float
    cost: float
    flags: tuple[str, ...]


def tuned_svm(
    points: np.ndarray,
    linear: bool,
    signed_weights: np.ndarray,
    costs: np.ndarray,
    folds: np.ndarray,
    tolerance: float,
) -> TunedSVM:
    """Fit at the cost with the best held-out weighted agreement, the smallest among ties.

    `points` holds standardised covariates if `linear`, and a kernel matrix if not.
    """
    used = np.flatnonzero(signed_weights)
    y = np.sign(signed_weights[used])
    weight = np.abs(signed_weights[used]) / np.abs(signed_weights).mean()
    if len(used) < len(folds):
        points, folds = points[used] if linear else points[used].take(used, axis=1), folds[used]
    flags = set()

    def solve(weight: np.ndarray, costs: np.ndarray) -> Path:
        classes = y[weight > 0]
        if abs(classes.sum()) == len(classes):
            flags.add("one class in a fold")
            constant = np.full((len(costs), len(y) + 1), classes[0] if len(classes) else -1.0)
            return Path(0 * constant[:, 1:], constant[:, 0], constant[:, 1:], True)
        path = (linear_path if linear else gaussian_path)(points, y, weight, costs, float(tolerance))
        if not path.converged:
            flags.add("SVM: no convergence")
        return path

    agreement = np.zeros(len(costs))
    for fold in np.flatnonzero(np.bincount(folds)):
        held_out = folds == fold
        agreement += (solve(weight * ~held_out, costs).decision > 0) @ (y * weight * held_out)
    best = int(np.argmax(agreement >= agreement.max() - 1e-9 * len(signed_weights)))
    path, dual = solve(weight, costs[: best + 1]), np.zeros(len(signed_weights))
    dual[used] = path.dual[-1]
    return TunedSVM(dual, float(path.intercept[-1]), float(costs[best]), tuple(sorted(flags)))
