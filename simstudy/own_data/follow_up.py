"""How far the follow-up in a user's data supports a horizon."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Context

import numpy as np

from simstudy.errors import InputError
from simstudy.survival.horizon import choose_horizon, default_horizon, finite_horizon, follow_up_limit
from simstudy.survival.pseudo_outcomes import WorkingModel, censoring_model, censoring_times, survival_model
from simstudy.survival.selection import RIDGE, select_terms
from simstudy.survival.target import truncate, within

RARELY_FOLLOWED = 0.05  # a chance of staying uncensored
_MOST_UNSEEN = 0.04  # the share of subjects that may outlive that chance without a warning
_ADVISED_UNSEEN = 0.005
_ADVICE = Context(prec=6, rounding=ROUND_FLOOR)


def checked_horizon(
    horizon: float | None, time: np.ndarray, event: np.ndarray, arms: np.ndarray | None
) -> tuple[float, list[str]]:
    """The given horizon or the default, with a caution if follow-up does not support it."""
    horizon = choose_horizon(horizon, time, event, arms)
    finite_horizon(horizon, time, event)
    if within(np.array(horizon), follow_up_limit(time, event, arms)):
        return horizon, []
    advice = _as_option(default_horizon(time, event, arms))
    if horizon < np.inf and not within(np.array(horizon), time.max()):
        raise InputError(f"The horizon ({horizon:g}) is past the end of follow-up. Try {advice}.")
    return horizon, [
        "Under a fifth of subjects would be followed to the horizon, so results lean on few rows "
        f"and may be biased. Follow-up supports {advice}."
    ]


def fit_censoring(
    basis: np.ndarray, time: np.ndarray, observed: np.ndarray, always: Sequence[int] = ()
) -> tuple[WorkingModel, np.ndarray]:
    """A Cox model of censoring on the columns that the data support, and those columns."""
    chosen = basis[:, select_terms(basis, censoring_times(time, observed), ~observed, always)]
    return censoring_model(chosen, time, observed, RIDGE), chosen


def overlap_notes(basis: np.ndarray, time: np.ndarray, event: np.ndarray, horizon: float) -> list[str]:
    """A caution if some kinds of subject are nearly always censored while still alive, which no weight can mend."""
    time, observed = truncate(time, event, horizon)
    censoring, censoring_basis = fit_censoring(basis, time, observed)
    if not censoring_basis.size:
        return []
    # When each row's chance of staying uncensored becomes small, and its chance of being alive by then.
    limit = np.log(-np.log(RARELY_FOLLOWED)) - censoring.cox.linear_predictor(censoring_basis)
    lost_from = np.append(censoring.cox.times, np.inf)[np.searchsorted(censoring.log_hazard[1:], limit)]
    survival_basis = basis[:, select_terms(basis, time, observed & (time < horizon))]
    alive = survival_model(survival_basis, time, observed, horizon, RIDGE).survival_before(survival_basis, lost_from)

    order = np.argsort(lost_from)
    unseen = np.cumsum((alive * np.isfinite(lost_from))[order]) / len(time)
    if unseen[-1] <= _MOST_UNSEEN:
        return []
    earlier = lost_from[order][np.argmax(unseen > _ADVISED_UNSEEN)]
    return [
        f"Poor overlap in follow-up: about {unseen[-1]:.0%} of subjects would still be event-free when their chance "
        f"of being uncensored falls below {RARELY_FOLLOWED:.0%}. The data say little about them, so results may be "
        f"biased. Try {_as_option(earlier)}."
    ]


def _as_option(horizon: float) -> str:
    """Rounded down, so that following the advice does not draw the same caution."""
    return f"--horizon {_ADVICE.create_decimal(repr(float(horizon))).normalize():f}"
