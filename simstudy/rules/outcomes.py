"""The outcomes that rules learn from. Rules with the same working models share them."""

from typing import NamedTuple

import numpy as np

from simstudy.rules.trial import Trial
from simstudy.sharing import shared
from simstudy.survival.pseudo_outcomes import PseudoOutcomes


class Weighted(NamedTuple):
    outcome: np.ndarray  # g(Y) where it is observed, and 0 elsewhere
    weights: np.ndarray  # Δ/G(Y−)
    mean: float  # of the outcome, with those weights
    flags: tuple[str, ...]
    diagnostics: dict[str, float]


@shared
def inverse_weighted(trial: Trial, censoring: np.ndarray, horizon: float, scale: str, floor: float) -> Weighted:
    models = PseudoOutcomes(horizon, scale, floor).fit(trial.y, None, censoring)
    weights = models.weights(trial.y, censoring)
    outcome = models.outcome(trial.y)
    mean = outcome @ weights.values / weights.values.sum()
    return Weighted(outcome, weights.values, mean, models.flags_, weights.diagnostics())


@shared
def doubly_robust(
    trial: Trial, survival: np.ndarray, censoring: np.ndarray, horizon: float, scale: str, floor: float, sign: str
) -> tuple[np.ndarray, tuple[str, ...]]:
    """R for each row, and the flags of both working models."""
    models = PseudoOutcomes(horizon, scale, floor, sign=sign).fit(trial.y, survival, censoring)
    return models.transform(trial.y, survival, censoring), models.flags_
