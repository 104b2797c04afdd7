"""Choosing a support vector machine's cost by cross-validation."""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel
from simstudy.rules.active_set import linear_path
from simstudy.rules.smo import gaussian_path
from simstudy.rules.svm import Path

_NO_FOLD = -1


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
    (used,) = signed_weights.nonzero()
    y = np.sign(signed_weights[used])
    weight = np.abs(signed_weights[used])
    weight *= len(signed_weights) / (weight.sum() or 1)
    if len(used) < len(folds):
        points = points[used] if linear else points[used].take(used, axis=1)
        folds = folds[used]
    solver = linear_path if linear else gaussian_path
    flags = set()

    def solve(held_out: int, costs: np.ndarray) -> Path:
        training, has_second, has_first = _without_fold(y, weight, folds, held_out)
        if not (has_second and has_first):
            flags.add("one class in a fold")
            label = 1.0 if has_second else -1.0
            shape = (len(costs), len(y))
            return Path(np.zeros(shape), np.full(len(costs), label), np.full(shape, label), True)
        path = Path(*solver(points, y, training, costs, float(tolerance)))
        if not path.converged:
            flags.add("SVM: no convergence")
        return path

    agreement = np.zeros(len(costs))
    for fold in np.bincount(folds).nonzero()[0].tolist():
        _add_agreement(agreement, solve(fold, costs).decision, y, weight, folds, fold)
    best = int((agreement >= agreement.max() - 1e-9 * len(signed_weights)).argmax())
    path = solve(_NO_FOLD, costs[: best + 1])
    dual = np.zeros(len(signed_weights))
    dual[used] = path.dual[-1]
    return TunedSVM(dual, float(path.intercept[-1]), float(costs[best]), tuple(sorted(flags)))


@kernel
def _without_fold(y: np.ndarray, weight: np.ndarray, folds: np.ndarray, fold: int) -> tuple[np.ndarray, bool, bool]:
    """The weights with the fold's at 0, and whether the other rows have the label +1, and −1."""
    training = np.empty(len(y))
    has_second = has_first = False
    for i in range(len(y)):
        training[i] = weight[i] * (folds[i] != fold)
        has_second |= y[i] * training[i] > 0
        has_first |= y[i] * training[i] < 0
    return training, has_second, has_first


@kernel
def _add_agreement(
    agreement: np.ndarray, decision: np.ndarray, y: np.ndarray, weight: np.ndarray, folds: np.ndarray, fold: int
) -> None:
    for i in range(len(y)):
        if folds[i] == fold:
            for c in range(len(agreement)):
                agreement[c] += y[i] * weight[i] * (decision[c, i] > 0)
