"""A rule in words: the smallest decision tree that gives nearly the same recommendations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

_CLOSE_ENOUGH = 0.95
_DEEPEST = 3
_SMALLEST_GROUP = 0.02


class Description(NamedTuple):
    lines: list[str]
    agreement: float  # the share of rows for which the words and the rule agree


class _Group(NamedTuple):
    conditions: dict[tuple[int, str], str]  # by column and side
    arm: str
    rows: int


def describe(X: pd.DataFrame, choices: np.ndarray, arms: list[str]) -> Description:
    """`choices` holds each row's index in `arms`."""
    # The tree works in single precision, so it is given ranks, which no origin or unit can change.
    ranks = X.rank(method="dense").to_numpy() - 1
    for depth in range(1, _DEEPEST + 1):
        tree = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=_SMALLEST_GROUP, random_state=0)
        agreement = tree.fit(ranks, choices).score(ranks, choices)
        if agreement >= _CLOSE_ENOUGH:
            break
    nodes = tree.tree_

    def groups(node: int, conditions: dict[tuple[int, str], str]) -> list[_Group]:
        """Sibling groups with the same arm are merged."""
        arm = arms[int(tree.classes_[nodes.value[node].argmax()])]
        whole = _Group(conditions, arm, int(nodes.n_node_samples[node]))
        if nodes.children_left[node] < 0:
            return [whole]
        column = nodes.feature[node]
        below, above = _conditions(X.iloc[:, column], int(nodes.threshold[node]))
        # A later cut on the same side of the same column is tighter, and takes the earlier one's place.
        found = groups(nodes.children_left[node], conditions | {(column, "below"): below})
        found += groups(nodes.children_right[node], conditions | {(column, "above"): above})
        return [whole] if all(group.arm == arm for group in found) else found

    return Description([_line(group) for group in groups(0, {})], float(agreement))


def _line(group: _Group) -> str:
    who = "If " + " and ".join(group.conditions.values()) if group.conditions else "Everyone"
    return f"{who}: {group.arm} ({group.rows} rows)"


def _conditions(column: pd.Series, rank: int) -> tuple[str, str]:
    """The words for the values up to this rank, and for those above."""
    name = str(column.name)
    values = np.unique(column)
    if len(values) == 2 and " = " in name:
        return name.replace(" = ", " ≠ ", 1), name
    if len(values) == 2:
        return f"{name} = {values[0]:.15g}", f"{name} = {values[1]:.15g}"
    cut = _shortest_between(values[rank], values[rank + 1])
    return f"{name} ≤ {cut}", f"{name} > {cut}"


def _shortest_between(low: float, high: float) -> str:
    """A cut, in few digits and with no exponent, that is at least `low` and below `high`."""
    candidates = (round(x, digits) for digits in range(20) for x in (low, (low + high) / 2))
    return np.format_float_positional(next((x for x in candidates if low <= x < high), low), trim="-")
