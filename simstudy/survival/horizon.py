"""The horizon: the time up to which survival is measured."""

from numbers import Real

import numpy as np

from simstudy.errors import InputError
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import truncate

LEAST_FOLLOWED = 0.2


def default_horizon(time: np.ndarray, event: np.ndarray, arms: np.ndarray | None = None) -> float:
    """The last time to which a fifth of subjects, in each arm, would still be followed."""
    return min(follow_up_limit(time, event, arms), float(time.max()))


def follow_up_limit(time: np.ndarray, event: np.ndarray, arms: np.ndarray | None = None) -> float:
    """The last time at which Ĝ(t−) ≥ 0.2 in each arm. An arm sets none if that lasts until all have failed."""
    if arms is not None:
        return min(follow_up_limit(time[arms == arm], event[arms == arm]) for arm in np.unique(arms))
    table = risk_table(time, event)
    followed = table.uncensored >= LEAST_FOLLOWED - 1e-12
    if followed[-1] and table.events[-1] == table.at_risk[-1]:
        return np.inf
    return float(table.times[followed][-1])


def check_horizon(horizon: float) -> float:
    if isinstance(horizon, bool) or not isinstance(horizon, Real) or not horizon > 0:
        raise InputError(f"The horizon must be a positive number, not {horizon!r}.")
    return float(horizon)


def choose_horizon(horizon: float | None, time: np.ndarray, event: np.ndarray, arms: np.ndarray | None = None) -> float:
    """The given horizon, or else the default."""
    return default_horizon(time, event, arms) if horizon is None else check_horizon(horizon)


def finite_horizon(horizon: float | None, time: np.ndarray, event: np.ndarray, arms: np.ndarray | None = None) -> float:
    """As `choose_horizon`, with the last time in place of infinity. Some event must come before it."""
    horizon = choose_horizon(horizon, time, event, arms)
    if horizon == np.inf:
        horizon = float(time.max())
    if not (event & (truncate(time, event, horizon)[0] < horizon)).any():
        raise InputError(f"There are no events before the horizon ({horizon:g}).")
    return horizon
