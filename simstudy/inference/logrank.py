"""Weighted log-rank tests.

At each event time, with n at risk, n₁ of them in the second arm, and d and d₁ events,

    u = d n₁/n − d₁,    v = d (n₁/n)(1 − n₁/n)(n − d)/(n − 1),    z = Σwu / √Σw²v.
"""

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.errors import InputError, check_choice
from simstudy.inference.event_table import EventTable, event_table
from simstudy.inference.findings import ALTERNATIVES, Findings, event_flags, p_value
from simstudy.inference.maximum import largest_exceeds
from simstudy.loops import dot

MAX_WEIGHTS = 6


class Trials(NamedTuple):
    table: EventTable
    owner: np.ndarray  # the trial that each group of the table belongs to
    size: int

    @classmethod
    def of(
        cls,
        time: np.ndarray,
        event: np.ndarray,
        second: np.ndarray,
        starts: np.ndarray,
        strata: np.ndarray | None = None,
    ) -> "Trials":
        """`strata` numbers each row's stratum from 0."""
        count = len(starts) - 1
        if strata is None:
            return cls(event_table(time, event, second, starts), np.arange(count), count)
        levels = strata.max(initial=0) + 1
        group = np.repeat(np.arange(count), np.diff(starts)) * levels + strata
        order = np.argsort(group)
        groups, group_starts = np.unique(group[order], return_index=True)
        table = event_table(time[order], event[order], second[order], np.append(group_starts, len(time)))
        return cls(table, groups // levels, count)

    def total(self, by_group: np.ndarray) -> np.ndarray:
        totals = np.zeros((self.size, *by_group.shape[1:]))
        np.add.at(totals, self.owner, by_group)
        return totals


def fleming_harrington(table: EventTable, rho: float, gamma: float) -> np.ndarray:
    """w = S(t−)^ρ (1 − S(t−))^γ, where S is the pooled Kaplan-Meier curve."""
    check_powers([(rho, gamma)])
    return table.pooled_survival**rho * (1 - table.pooled_survival) ** gamma


def modest(table: EventTable, t_star: float) -> np.ndarray:
    """w = 1 / max(S(t−), S(t*)) (Magirr and Burman 2019)."""
    if not isinstance(t_star, Real) or not 0 <= float(t_star) < np.inf:
        raise InputError(f"t_star must be a time, at least 0; got {t_star!r}.")
    return _modest(table.starts, table.times, table.pooled_survival, float(t_star))


@kernel
def _modest(starts: np.ndarray, times: np.ndarray, survival_before: np.ndarray, t_star: float) -> np.ndarray:
    weights = np.empty(len(times))
    for g in range(len(starts) - 1):
        for k in range(starts[g], starts[g + 1]):
            is_capped = k > starts[g] and times[k - 1] > t_star
            weights[k] = weights[k - 1] if is_capped else 1 / survival_before[k]
    return weights


def check_powers(pairs: Sequence[Sequence[float]]) -> None:
    try:
        powers = np.array(pairs, float)
    except (TypeError, ValueError):
        powers = np.empty(0)
    if powers.shape[1:] != (2,) or not 1 <= len(powers) <= MAX_WEIGHTS or not ((powers >= 0) & (powers < np.inf)).all():
        raise InputError(f"Weights are 1 to {MAX_WEIGHTS} pairs [rho, gamma] of numbers, at least 0; got {pairs!r}.")


def weighted_test(trials: Trials, weights: Sequence[np.ndarray], alternative: str) -> Findings:
    """The test of one weight or, with several, MaxCombo: the most extreme z, referred to their joint normal law."""
    check_choice("alternative", alternative, ALTERNATIVES)
    table = trials.table
    sums = _sums(table.starts, tuple(table.at_risk), tuple(table.events), np.array(weights))
    scores, covariance = map(trials.total, sums)
    errors = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    usable = (errors > 0).all(axis=1)
    errors = np.where(usable[:, None], errors, 1.0)
    each = scores / errors
    most_extreme = (each if alternative == "benefit" else np.abs(each)).argmax(axis=1)
    z = each[np.arange(trials.size), most_extreme]

    p = p_value(z, alternative)
    if len(weights) > 1:
        correlation = covariance / errors[:, :, None] / errors[:, None, :]
        joint = largest_exceeds(z[usable], correlation[usable], alternative == "two_sided")
        p[usable] = np.clip(joint, p[usable], len(weights) * p[usable])

    events = trials.total(table.total_events)
    failures = {
        "an arm has no subjects": (trials.total(table.subjects) == 0).any(axis=1),
        "there are no events": events.sum(axis=1) == 0,
        "no event with any weight happens while both arms are at risk": ~usable,
    }
    flags = event_flags(events) | {
        "a stratum has only one arm, and so adds nothing": trials.total((table.subjects == 0).any(axis=1)) > 0,
        "an arm has only one subject": (trials.total(table.subjects) == 1).any(axis=1),
    }
    return Findings({"p_value": p, "z": z}, failures, flags)


@kernel
def _sums(starts: np.ndarray, at_risk: tuple, events: tuple, weights: np.ndarray) -> tuple:
    """For each group, Σ w_j u for each weight, and Σ w_j w_l v for each pair of weights."""
    groups = len(starts) - 1
    scores = np.empty((groups, len(weights)))
    covariance = np.zeros((groups, len(weights), len(weights)))
    for g in range(groups):
        times = slice(starts[g], starts[g + 1])
        u, v = _terms(at_risk[0][times], at_risk[1][times], events[0][times], events[1][times])
        for j in range(len(weights)):
            weight = weights[j][times]
            scores[g, j] = dot(weight, u)
            for other in range(j + 1):
                other_weight = weights[other][times]
                total = 0.0
                for k in range(len(v)):
                    total += weight[k] * other_weight[k] * v[k]
                covariance[g, j, other] = covariance[g, other, j] = total
    return scores, covariance


@step
def _terms(n_0: np.ndarray, n_1: np.ndarray, d_0: np.ndarray, d_1: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """u and v."""
    u = np.empty(len(n_0))
    v = np.empty(len(n_0))
    for k in range(len(u)):
        n = n_0[k] + n_1[k]
        d = d_0[k] + d_1[k]
        share = n_1[k] / n
        u[k] = d * share - d_1[k]
        v[k] = d * share * (1 - share) * (n - d) / max(n - 1, 1.0)
    return u, v
