"""The sums behind the doubly robust outcome. They go back through time, with all rows side by side."""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.survival.baseline import hazard_of


class Curves(NamedTuple):
    """A working model's survival curves for some rows."""

    times: np.ndarray  # of its steps
    log_steps: np.ndarray
    log_hazard: np.ndarray  # before the first step, and after each
    eta: np.ndarray  # of each row


def augmented(
    survival: Curves,
    censoring: Curves,
    support: np.ndarray,
    floor: float,
    time: np.ndarray,
    observed: np.ndarray,
    outcome: np.ndarray,
) -> np.ndarray:
    """R = V + Σ_{c < Y} {V − m(c)} {1/G(c) − 1/G(c−)}, which is the formula since 1/G starts at 1.

    `support` holds g at each event time of the survival model, and then at the horizon.
    """
    order = time.argsort()
    R = np.empty(len(time))
    R[order] = _sweep(
        survival._replace(eta=survival.eta[order]),
        censoring._replace(eta=censoring.eta[order]),
        support,
        floor,
        time[order],
        observed[order],
        outcome[order],
    )
    return R


@kernel
def expected_outcomes(survival: Curves, support: np.ndarray) -> np.ndarray:
    """m(0) for each row."""
    m = np.full(len(survival.eta), support[-1])
    for k in range(len(survival.times) - 1, -1, -1):
        _before_event(m, survival.eta, survival.log_steps[k], support[k])
    return m


@kernel
def _sweep(
    survival: Curves,
    censoring: Curves,
    support: np.ndarray,
    floor: float,
    time: np.ndarray,
    observed: np.ndarray,
    V: np.ndarray,
) -> np.ndarray:
    """R for rows in ascending order of time. Those from `joined` on are still followed at the time that is reached."""
    n = len(time)
    m = np.full(n, support[-1])
    R = np.empty(n)
    inverse = np.empty(n)  # 1/G
    joined = n
    k = len(survival.times) - 1
    for c in range(len(censoring.times) - 1, -2, -1):
        now = censoring.times[c] if c >= 0 else -np.inf
        while joined and time[joined - 1] > now:
            joined -= 1
            k = _back_to(time[joined], k, m, survival, support)
            R[joined] = V[joined] = V[joined] if observed[joined] else m[joined]
            inverse[joined] = _inverse_survival(censoring.eta[joined] + censoring.log_hazard[c + 1], floor)
        if c >= 0:
            k = _back_to(now, k, m, survival, support)
            rows = slice(joined, n)
            _add_censoring(
                R[rows], V[rows], m[rows], inverse[rows], censoring.eta[rows], censoring.log_hazard[c], floor
            )
    return R


@step
def _back_to(time: float, k: int, m: np.ndarray, survival: Curves, support: np.ndarray) -> int:
    """Take m from just after the k-th event time back to this time. Returns the last event that is not later."""
    while k >= 0 and survival.times[k] > time:
        _before_event(m, survival.eta, survival.log_steps[k], support[k])
        k -= 1
    return k


@step
def _before_event(m: np.ndarray, eta: np.ndarray, log_step: float, outcome: float) -> None:
    """m(u−) = (1 − q) g(u) + q m(u), where q is the chance of surviving the event time u."""
    for i in range(len(m)):
        m[i] = outcome + exp(-hazard_of(eta[i] + log_step)) * (m[i] - outcome)


@step
def _add_censoring(
    R: np.ndarray, V: np.ndarray, m: np.ndarray, inverse: np.ndarray, eta: np.ndarray, log_hazard: float, floor: float
) -> None:
    """Add one censoring time's term, and take 1/G back to just before it, when the log hazard is as given."""
    for i in range(len(R)):
        before = _inverse_survival(eta[i] + log_hazard, floor)
        R[i] += (V[i] - m[i]) * (inverse[i] - before)
        inverse[i] = before


@step
def _inverse_survival(log_hazard: float, floor: float) -> float:
    return min(exp(hazard_of(log_hazard)), 1 / floor)
