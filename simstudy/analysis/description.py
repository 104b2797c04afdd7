"""A rule in words: the smallest decision tree that gives nearly the same recommendations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

_CLOSE_ENOUGH = 0.95
_DEEPEST = 3


class Description(NamedTuple):
    lines: list[str]
    agreement: float  # the share of rows for which the words and the rule agree


def describe(X: pd.DataFrame, second: np.ndarray, arms: list[str]) -> Description:
    """`second` says which rows are recommended `arms[1]`."""
    for depth in range(1, _DEEPEST + 1):
        tree = DecisionTreeClassifier(max_depth=depth, min_samples_leaf=0.02, random_state=0).fit(
            X.to_numpy(), second
        )
        if (agreement := tree.score(X.to_numpy(), second)) >= _CLOSE_ENOUGH:
            break
    nodes = tree.tree_

    def leaves(node: int, conditions: dict[tuple, str]) -> list[tuple[dict[tuple, str], int, int]]:
        """Each group's conditions, arm and size. Sibling groups with the same arm are merged."""
        arm, size = int(tree.classes_[nodes.value[node].argmax()]), int(nodes.n_node_samples[node])
        if nodes.children_left[node] < 0:
            return [(conditions, arm, size)]
        below, above = _conditions(X.iloc[:, nodes.feature[node]], nodes.threshold[node])
        # A later cut on the same side of the same column is tighter, and takes the earlier one's place.
        found = leaves(nodes.children_left[node], conditions | {(nodes.feature[node], "below"): below})
        found += leaves(nodes.children_right[node], conditions | {(nodes.feature[node], "above"): above})
        return [(conditions, arm, size)] if all(leaf[1] == arm for leaf in found) else found

    lines = [
        f"{'If ' + ' and '.join(conditions.values()) if conditions else 'Everyone'}: {arms[arm]} ({size} rows)"
        for conditions, arm, size in leaves(0, {})
    ]
    return Description(lines, float(agreement))


def _conditions(column: pd.Series, threshold: float) -> tuple[str, str]:
    name, values = str(column.name), np.unique(column)
    if len(values) == 2 and " = " in name:
        return name.replace(" = ", " ≠ ", 1), name
    if len(values) == 2:
        return f"{name} = {values[0]:g}", f"{name} = {values[1]:g}"
    cut = values[values.astype(np.float32) <= threshold][-1]  # the tree works in single precision
    return f"{name} ≤ {cut:g}", f"{name} > {cut:g}"
