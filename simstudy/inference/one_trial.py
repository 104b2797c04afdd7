"""Comparing the two arms of one trial. A difference is the arm that sorts second minus the first."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from simstudy.errors import InputError
from simstudy.inference import curves, logrank
from simstudy.inference.event_table import EventTable, event_table
from simstudy.survival.groups import code_groups, code_treatment
from simstudy.survival.horizon import check_horizon
from simstudy.survival.target import survival_target, unpack


class TestResult(NamedTuple):
    z: float  # positive if the second arm does better
    p_value: float
    flags: tuple[str, ...]  # any reasons for doubt


class Difference(NamedTuple):
    value: float
    se: float
    lower: float  # of the 95% interval
    upper: float
    z: float
    p_value: float
    arms: tuple[float, float]  # each arm's own value
    arm_errors: tuple[float, float]
    flags: tuple[str, ...]


def logrank_test(
    y: np.ndarray,
    treatment: Any,
    rho: float = 0,
    gamma: float = 0,
    t_star: float | None = None,
    strata: Any = None,
    alternative: str = "two_sided",
) -> TestResult:
    """The log-rank test, or a weighted one. S below is the Kaplan-Meier curve of both arms together.

    Parameters
    ----------
    y : structured array
        From `survival_target`.
    treatment : array
        Each row's arm, with any two labels.
    rho, gamma : float
        Fleming and Harrington's weight, S(t−)^rho (1 − S(t−))^gamma.
    t_star : float, optional
        In their place, the modest weight 1 / max(S(t−), S(t_star)).
    strata : array or DataFrame, optional
        Each row's stratum. Weights come from each stratum's own curve.
    alternative : "two_sided" or "benefit"
        "benefit" is one-sided: that the arm which sorts second does better.

    Examples
    --------
    >>> from lifelines.datasets import load_rossi
    >>> rossi = load_rossi()
    >>> round(logrank_test(survival_target(rossi.week, rossi.arrest), rossi.fin).z, 3)
    1.959
    """
    if t_star is not None and (rho or gamma):
        raise InputError("Give either rho and gamma, or t_star.")
    trials = _trials(y, treatment, strata)
    table = trials.table
    weights = logrank.fleming_harrington(table, rho, gamma) if t_star is None else logrank.modest(table, t_star)
    values, flags = logrank.weighted_test(trials, [weights], alternative).only()
    return TestResult(values["z"], values["p_value"], flags)


def maxcombo_test(
    y: np.ndarray,
    treatment: Any,
    weights: Sequence[Sequence[float]] = ((0, 0), (0, 1), (1, 0), (1, 1)),
    alternative: str = "two_sided",
    strata: Any = None,
) -> TestResult:
    """The most extreme of several Fleming-Harrington tests, with a p-value that allows for choosing it.

    Parameters
    ----------
    y, treatment, alternative, strata
        As in `logrank_test`.
    weights : list of (rho, gamma)
        At most six.

    Examples
    --------
    >>> from lifelines.datasets import load_rossi
    >>> rossi = load_rossi()
    >>> round(maxcombo_test(survival_target(rossi.week, rossi.arrest), rossi.fin, alternative="benefit").p_value, 4)
    0.0395
    """
    logrank.check_powers(weights)
    trials = _trials(y, treatment, strata)
    each = [logrank.fleming_harrington(trials.table, rho, gamma) for rho, gamma in weights]
    values, flags = logrank.weighted_test(trials, each, alternative).only()
    return TestResult(values["z"], values["p_value"], flags)


def rmst_difference(y: np.ndarray, treatment: Any, horizon: float, alternative: str = "two_sided") -> Difference:
    """The difference in restricted mean survival time: the area between the Kaplan-Meier curves.

    Parameters
    ----------
    y, treatment, alternative
        As in `logrank_test`.
    horizon : float
        Each arm must be followed that far, unless its curve has reached 0.

    Examples
    --------
    >>> from lifelines.datasets import load_rossi
    >>> rossi = load_rossi()
    >>> round(rmst_difference(survival_target(rossi.week, rossi.arrest), rossi.fin, 52).value, 2)
    2.04
    """
    return _difference(curves.restricted_mean, _trials(y, treatment).table, horizon, alternative)


def survival_difference(y: np.ndarray, treatment: Any, horizon: float, alternative: str = "two_sided") -> Difference:
    """The difference in Kaplan-Meier survival at a milestone, with Greenwood's standard error.

    Parameters
    ----------
    y, treatment, horizon, alternative
        As in `rmst_difference`.

    Examples
    --------
    >>> from lifelines.datasets import load_rossi
    >>> rossi = load_rossi()
    >>> round(survival_difference(survival_target(rossi.week, rossi.arrest), rossi.fin, 52).value, 3)
    0.083
    """
    return _difference(curves.survival, _trials(y, treatment).table, horizon, alternative)


def incidence_difference(
    time: Any, cause: Any, treatment: Any, horizon: float, alternative: str = "two_sided"
) -> Difference:
    """The difference in the cumulative incidence of cause 1, by Aalen and Johansen's estimator.

    Parameters
    ----------
    time : array
    cause : array
        0 for a censored row, 1 for the event, and any higher number for a competing event.
    treatment, horizon, alternative
        As in `rmst_difference`. Benefit is a lower incidence.

    Examples
    --------
    >>> incidence_difference([1, 2, 3, 4] * 2, [1, 2, 1, 0, 2, 1, 0, 0], list("AAAABBBB"), 3).arms
    (0.5, 0.25)
    """
    cause = np.asarray(cause)
    if cause.dtype.kind not in "biuf" or not (cause >= 0).all():
        raise InputError("cause must hold 0 for a censored row, 1 for the event, and 2 or more for a competing event.")
    time, event = unpack(survival_target(time, cause == 1))
    second = code_treatment(treatment, len(time))[1] > 0
    table = event_table(time, event, second, np.array([0, len(time)]), cause > 1)
    return _difference(curves.incidence, table, horizon, alternative, higher_is_better=False)


def _trials(y: np.ndarray, treatment: Any, strata: Any = None) -> logrank.Trials:
    time, event = unpack(y)
    second = code_treatment(treatment, len(time))[1] > 0
    codes = None if strata is None else code_groups(strata, len(time), "strata")
    return logrank.Trials.of(time, event, second, np.array([0, len(time)]), codes)


def _difference(
    summarise: Callable[[EventTable, float], curves.ArmSummary],
    table: EventTable,
    horizon: float,
    alternative: str,
    higher_is_better: bool = True,
) -> Difference:
    if check_horizon(horizon) == np.inf:
        raise InputError("The horizon must be finite.")
    summary = summarise(table, horizon)
    values, flags = curves.difference(summary, alternative, higher_is_better).only()
    margin = float(ndtri(0.975)) * values["se"]
    return Difference(
        **values,
        lower=values["value"] - margin,
        upper=values["value"] + margin,
        arms=tuple(summary.value[0].tolist()),
        arm_errors=tuple(np.sqrt(summary.variance[0]).tolist()),
        flags=flags,
    )
