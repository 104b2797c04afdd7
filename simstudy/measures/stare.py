"""R²_SPH, the rank-based explained variation of Stare, Perme and Henderson (2011)."""

import numpy as np
from numpy.typing import ArrayLike

from simstudy.errors import InputError
from simstudy.survival.concordance import RankedPairs
from simstudy.survival.covariates import as_numbers
from simstudy.survival.horizon import choose_horizon
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import arms_of, unpack, within


def stare_perme_henderson(y: np.ndarray, risk: ArrayLike, horizon: float | None = None) -> float:
    """R²_SPH = N/D: how well a risk score ranks the events, from −1 to 1.

    Over the event times up to the horizon, with weight Ĝ(t−)⁻², N adds (n(t) + 1)/2 − rank for each event
    and D adds d(t)(n(t) − d(t))/2. Rank 1 is the highest risk in the risk set, and ties get mid-ranks.

    Parameters
    ----------
    y : structured array
        From `survival_target`.
    risk : array
        Higher for rows that are expected to fail sooner.
    horizon : float, optional
        By default, the last time to which a fifth of subjects would still be followed.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> stare_perme_henderson(survival_target([1, 2, 3], [1, 1, 0]), [9, 5, 1])
    1.0
    """
    time, event = unpack(y)
    risk = as_numbers(risk, "risk")
    if risk.shape != time.shape:
        raise InputError(f"risk has shape {risk.shape}, but y has {len(time)} rows.")
    horizon = choose_horizon(horizon, time, event, arms_of(y))
    table = risk_table(time, event)
    weights = within(time, horizon) / table.uncensored[table.position] ** 2
    explained = RankedPairs(time, event, risk).agreement(weights, np.ones(len(time)))
    if np.isnan(explained):
        raise InputError("R²_SPH is undefined: no row outlives an event before the horizon.")
    return explained
