"""Counting the pairs of subjects that a risk score puts in the right order."""

import numpy as np

from simstudy.compiled import kernel


class RankedPairs:
    """Pairs of one event and one row of the same stratum that outlives it."""

    def __init__(self, time: np.ndarray, event: np.ndarray, risk: np.ndarray, strata: np.ndarray | None = None) -> None:
        self._time = np.ascontiguousarray(time)
        self._event = np.ascontiguousarray(event)
        self._strata = np.zeros(len(time), np.int64) if strata is None else strata
        self._order = _by_stratum(np.argsort(-time), self._strata)
        self._level = _levels(_by_stratum(np.argsort(risk), self._strata), risk, self._strata)

    def agreement(self, event_weights: np.ndarray, partner_weights: np.ndarray) -> float:
        """(concordant − discordant) / all pairs, or NaN if there is none. A pair's weight is the product."""
        balance, pairs = _count_pairs(
            self._order, self._time, self._event, self._strata, self._level, event_weights, partner_weights
        )
        return balance / pairs if pairs > 0 else np.nan


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Harrell's C: the share of pairs in which the earlier event has the higher risk. A tie counts half."""
    ones = np.ones(len(time))
    return (1 + RankedPairs(time, event, risk).agreement(ones, ones)) / 2


def _by_stratum(order: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return order[np.argsort(strata[order], kind="stable")]


@kernel
def _levels(order: np.ndarray, risk: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Each row's rank among the distinct risks, with all of one stratum's ranks below the next's."""
    level = np.zeros(len(order), np.int64)
    for i in range(1, len(order)):
        row = order[i]
        before = order[i - 1]
        level[row] = level[before] + (risk[row] != risk[before] or strata[row] != strata[before])
    return level


@kernel
def _count_pairs(
    order: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    strata: np.ndarray,
    level: np.ndarray,
    event_weights: np.ndarray,
    partner_weights: np.ndarray,
) -> tuple[float, float]:
    """Going back in time, a Fenwick tree holds the weight of the rows at risk below any level of the score."""
    tree = np.zeros(level.max() + 2)
    tied = np.zeros(level.max() + 1)
    balance = pairs = at_risk = other_strata = 0.0
    start = 0
    while start < len(order):
        first = order[start]
        if start > 0 and strata[first] != strata[order[start - 1]]:
            other_strata += at_risk
            at_risk = 0.0
        stop = start + 1
        while stop < len(order) and time[order[stop]] == time[first] and strata[order[stop]] == strata[first]:
            stop += 1
        # A row censored at this time outlives its events, but another event does not.
        for row in order[start:stop]:
            if not event[row]:
                at_risk += _enter(tree, tied, level[row], partner_weights[row])
        for row in order[start:stop]:
            if event[row]:
                lower = _weight_below(tree, level[row]) - other_strata
                higher = at_risk - lower - tied[level[row]]
                balance += event_weights[row] * (lower - higher)
                pairs += event_weights[row] * at_risk
        for row in order[start:stop]:
            if event[row]:
                at_risk += _enter(tree, tied, level[row], partner_weights[row])
        start = stop
    return balance, pairs


@kernel
def _enter(tree: np.ndarray, tied: np.ndarray, level: int, weight: float) -> float:
    tied[level] += weight
    node = level + 1
    while node < len(tree):
        tree[node] += weight
        node += node & -node
    return weight


@kernel
def _weight_below(tree: np.ndarray, level: int) -> float:
    total = 0.0
    while level > 0:
        total += tree[level]
        level &= level - 1
    return total
