"""The four measures of accuracy on weighted rows, and their intervals.

A row counts if its time is observed up to the horizon, with a weight that makes up for those that are censored.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from simstudy.errors import InputError
from simstudy.measures.accuracy import weighted_accuracy
from simstudy.survival.concordance import RankedPairs

MEASURES = ("r2", "l2", "r2_sh", "r2_sph")


class Predictions(NamedTuple):
    """One value of each for every row. A `null` value is that of the same model without covariates."""

    mean: np.ndarray
    null_mean: np.ndarray
    risk: np.ndarray
    loss: np.ndarray
    null_loss: np.ndarray
    residual: np.ndarray

    def replacing(self, rows: np.ndarray, others: "Predictions") -> "Predictions":
        return Predictions(*(np.where(rows, new, old) for new, old in zip(others, self)))


class Parts(NamedTuple):
    """Signed quantities from which the measures follow. Unlike R² and L², they are close to normal."""

    correlation: float  # of T and the prediction m
    level_error: float  # mean(T − m), in residual standard deviations
    slope_error: float  # (slope − 1) sd(m), likewise
    r2_sh: float
    r2_sph: float


class Scorer:
    """Scores one set of predictions under any weights. Ranks are compared only within a fold."""

    def __init__(self, time: np.ndarray, event: np.ndarray, fold: np.ndarray, predictions: Predictions) -> None:
        self._time = time
        self._predictions = predictions
        # A fold of long times is predicted by a model of shorter ones. That says nothing of the covariates.
        self._mean = predictions.mean - predictions.null_mean + predictions.null_mean.mean()
        self._pairs = RankedPairs(time, event, predictions.risk, fold)

    def __call__(self, weights: np.ndarray) -> np.ndarray:
        """The `Parts`, with NaN for any that is undefined."""
        regression = (np.nan, np.nan, np.nan)
        with np.errstate(all="ignore"):
            with suppress(InputError):
                regression = self._regression(weights)
            r2_sh = 1 - (weights @ self._predictions.loss) / (weights @ self._predictions.null_loss)
        return np.array([*regression, r2_sh, self._pairs.agreement(weights, weights)])

    def _regression(self, weights: np.ndarray) -> tuple[float, float, float]:
        w = weights / weights.sum()
        fit = weighted_accuracy(self._time, self._mean, w)
        residual_sd = np.sqrt(w @ (self._time - fit.intercept - fit.slope * self._mean) ** 2)
        residual_sd = max(residual_sd, 1e-12 * (w @ self._time))
        prediction_sd = np.sqrt(w @ (self._mean - w @ self._mean) ** 2)
        return (
            np.sign(fit.slope) * np.sqrt(fit.r2),
            w @ (self._time - self._mean) / residual_sd,
            (fit.slope - 1) * prediction_sd / residual_sd,
        )


def measures(estimate: np.ndarray, margin: np.ndarray) -> dict[str, list[float]]:
    """Each measure's estimate, lower limit and upper limit, given those of the `Parts` as estimate ± margin."""
    parts = Parts(*estimate)
    margins = Parts(*margin)
    errors = np.abs([parts.level_error, parts.slope_error])
    error_margins = np.array([margins.level_error, margins.slope_error])
    error_range = (errors, errors + error_margins, np.maximum(errors - error_margins, 0))
    # A negative correlation counts as 0, and so cannot bring the upper limit down to 0 as well.
    correlation = _bounded(np.maximum(parts.correlation, 0), margins.correlation)
    return {
        "r2": (np.maximum(correlation, 0) ** 2).tolist(),
        "l2": [float(1 / (1 + error @ error)) for error in error_range],
        "r2_sh": np.minimum(parts.r2_sh + np.array([0, -margins.r2_sh, margins.r2_sh]), 1).tolist(),
        "r2_sph": _bounded(parts.r2_sph, margins.r2_sph).tolist(),
    }


def _bounded(estimate: float, margin: float) -> np.ndarray:
    """A quantity between −1 and 1 with its limits, which are symmetric on Fisher's scale."""
    inside = np.clip(estimate, -1 + 1e-12, 1 - 1e-12)
    reach = margin / (1 - inside**2)
    return np.array([estimate, np.tanh(np.arctanh(inside) - reach), np.tanh(np.arctanh(inside) + reach)])
