"""R²_SPH, the rank-based explained variation of Stare, Perme and Henderson (2011)."""

import numpy as np
from numpy.typing import ArrayLike

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.survival.covariates import as_numbers
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import check_horizon, unpack


def stare_perme_henderson(y: np.ndarray, risk: ArrayLike, horizon: float | None = None) -> float:
    """R²_SPH = N/D, for a score that is higher for rows expected to fail sooner.

    Over the event times up to the horizon, with weight Ĝ(t−)⁻², N adds (n(t) + 1)/2 − rank for each event
    and D adds d(t)(n(t) − d(t))/2. Rank 1 is the highest risk in the risk set, and ties get mid-ranks.

    >>> from simstudy import survival_target
    >>> stare_perme_henderson(survival_target([1, 2, 3], [1, 1, 0]), [9, 5, 1])
    1.0
    """
    time, event = unpack(y)
    risk = as_numbers(risk, "risk")
    if risk.shape != time.shape:
        raise InputError(f"risk has shape {risk.shape}, but y has {len(time)} rows.")
    table = risk_table(time, event)
    weights = (table.times <= check_horizon(horizon, np.inf)) / table.uncensored**2
    best = weights @ (table.events * (table.at_risk - table.events))
    if best == 0:
        raise InputError("R²_SPH is undefined: no row outlives an event before the horizon.")
    level = risk_table(risk, event).position
    return float(weights @ _lower_less_higher(table.order, table.position, event, level) / best)


@kernel
def _lower_less_higher(
    order: np.ndarray, position: np.ndarray, event: np.ndarray, level: np.ndarray
) -> np.ndarray:
    """For each time, twice N's term: the rows at risk with a lower score than its events, less those higher.

    Going back in time, a Fenwick tree counts the rows at risk below any level of the score.
    """
    n = len(order)
    tree, tied = np.zeros(level.max() + 2, np.int32), np.zeros(n, np.int32)
    totals = np.zeros(position.max() + 1)
    start = n
    for k in range(len(totals) - 1, -1, -1):
        stop = start
        while start > 0 and position[order[start - 1]] == k:
            start -= 1
        for i in range(start, stop):
            node = level[order[i]] + 1
            tied[node - 1] += 1
            while node < len(tree):
                tree[node] += 1
                node += node & -node
        for i in range(start, stop):
            if event[order[i]]:
                node, lower = level[order[i]], 0
                while node > 0:
                    lower += tree[node]
                    node &= node - 1
                totals[k] += 2 * lower + tied[level[order[i]]] - (n - start)
    return totals
