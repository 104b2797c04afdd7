"""Cross-validation's folds, and the covariance between them that fitting causes."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from simstudy.errors import InputError

MOST_PAIRS = 45

# For folds j and k: how the estimate moves if fold j is predicted without fold k, and if k is without j.
Shifts = Callable[[int, int], tuple[np.ndarray, np.ndarray]]


def balanced_folds(folds: int, seed: int, *strata: np.ndarray) -> np.ndarray:
    """The fold of each canonically ordered row, with every stratum spread evenly."""
    rows = len(strata[0])
    fold = np.empty(rows, np.int64)
    fold[np.lexsort((np.random.default_rng(seed).random(rows), *strata))] = np.arange(rows) % folds
    return fold


def fitting_variance(folds: int, shifts: Shifts, sampling_variance: np.ndarray) -> np.ndarray:
    """What the covariance between folds adds to the variance of a cross-validated estimate.

    Each fold helps to train the model that the others are scored on, so their errors are not independent. The
    product of two folds' shifts estimates their covariance. Where that cannot be found, as with two folds, the
    result is its upper bound for two: the sampling variance itself.
    """
    pairs = sorted(combinations(range(folds), 2), key=lambda pair: pair[1] - pair[0])[:MOST_PAIRS]
    try:
        products = [np.multiply(*shifts(j, k)) for j, k in pairs] if folds > 2 else []
    except InputError:  # too few events are left to fit without two folds
        products = []
    if not products:
        return sampling_variance
    return np.maximum(folds * (folds - 1) * np.mean(products, axis=0), 0)
