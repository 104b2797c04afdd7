"""R² and L² for right-censored data (Li and Wang 2019)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.loops import dot, total
from simstudy.survival.covariates import as_numbers
from simstudy.survival.horizon import choose_horizon
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import arms_of, truncate, unpack


class Accuracy(NamedTuple):
    r2: float
    l2: float
    intercept: float  # of the corrected prediction f = intercept + slope × m
    slope: float

    @property
    def r2_out_of_sample(self) -> float:
        """R² for new subjects, where predictions that point the wrong way explain nothing."""
        return self.r2 if self.slope > 0 else 0.0


def prediction_accuracy(y: np.ndarray, predicted: ArrayLike, horizon: float | None = None) -> Accuracy:
    """How much of the variance of T the prediction m explains (R²), and how well it is calibrated (L²).

    With weights w ∝ δ/Ĝ(T−), weighted mean T̄ and f the weighted least-squares fit of T on m,

        R² = Σw(f − T̄)² / Σw(T − T̄)²,    L² = Σw(T − f)² / Σw(T − m)².

    Parameters
    ----------
    y : structured array
        From `survival_target`.
    predicted : array
        Each row's predicted time, m.
    horizon : float, optional
        T is min(time, horizon), and a row followed that far is observed. The default is the last time to which
        a fifth of subjects would still be followed. `inf` is the paper's formula, which describes only those
        who failed when follow-up ends early.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> round(prediction_accuracy(survival_target([1, 2, 3, 4], [1, 1, 1, 1]), [1, 3, 2, 4]).r2, 2)
    0.64
    """
    time, event = unpack(y)
    m = as_numbers(predicted, "predicted")
    if m.shape != time.shape:
        raise InputError(f"predicted has shape {m.shape}, but y has {len(time)} rows.")
    T, observed = truncate(time, event, choose_horizon(horizon, time, event, arms_of(y)))
    table = risk_table(T, observed)
    return weighted_accuracy(T, m, observed / table.uncensored[table.position])


def weighted_accuracy(T: np.ndarray, m: np.ndarray, weights: np.ndarray) -> Accuracy:
    accuracy = Accuracy(*_regression(T, m, weights))
    if math.isnan(accuracy.r2):
        raise InputError("R² is undefined: all observed times are equal, up to the horizon.")
    return accuracy


@kernel
def _regression(T: np.ndarray, m: np.ndarray, w: np.ndarray) -> tuple[float, float, float, float]:
    """The parts of an `Accuracy`, with an R² of NaN if T does not vary."""
    weight = total(w)
    mean_T = dot(w, T) / weight
    mean_m = dot(w, m) / weight
    squares_T = squares_m = products = error = unexplained = 0.0
    for i in range(len(w)):
        squares_T += w[i] * (T[i] - mean_T) ** 2
        squares_m += w[i] * (m[i] - mean_m) ** 2
        products += w[i] * (T[i] - mean_T) * (m[i] - mean_m)
        error += w[i] * (T[i] - m[i]) ** 2
    slope = products / squares_m if squares_m > weight * (1e-12 * mean_m) ** 2 else 0.0
    for i in range(len(w)):
        unexplained += w[i] * (T[i] - mean_T - slope * (m[i] - mean_m)) ** 2
    r2 = min(slope**2 * squares_m / squares_T, 1.0) if squares_T > weight * (1e-12 * mean_T) ** 2 else np.nan
    l2 = min(unexplained / error, 1.0) if error > 1e-24 * squares_T else 1.0
    return r2, l2, mean_T - slope * mean_m, slope
