"""R² and L² for right-censored data (Li and Wang 2019)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from simstudy.errors import InputError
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
    w = weights / weights.sum()
    mean_T = w @ T
    mean_m = w @ m
    variance_T = w @ (T - mean_T) ** 2
    variance_m = w @ (m - mean_m) ** 2
    if not variance_T > (1e-12 * mean_T) ** 2:
        raise InputError("R² is undefined: all observed times are equal, up to the horizon.")
    constant = variance_m <= (1e-12 * mean_m) ** 2
    slope = 0.0 if constant else w @ ((T - mean_T) * (m - mean_m)) / variance_m
    unexplained = w @ (T - mean_T - slope * (m - mean_m)) ** 2
    error = w @ (T - m) ** 2
    r2 = slope**2 * variance_m / variance_T
    l2 = unexplained / error if error > 1e-24 * variance_T else 1.0
    return Accuracy(min(float(r2), 1.0), min(float(l2), 1.0), float(mean_T - slope * mean_m), float(slope))
