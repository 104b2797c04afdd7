"""Arms, strata and clusters, from any labels."""

from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError


def code_treatment(treatment: Any, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The two labels in sorted order, and each row's arm: −1 for the first label and +1 for the second."""
    treatment = np.asarray(treatment)
    if treatment.shape != (rows,):
        raise InputError(f"treatment has shape {treatment.shape}, but the outcome has {rows} rows.")
    labels = set(treatment.tolist())
    if any(label is None or str(label) in ("nan", "<NA>") for label in labels):
        raise InputError("treatment has missing values.")
    if len(labels) != 2:
        found = ", ".join(sorted(map(str, labels))[:6])
        raise InputError(f"treatment must have exactly two arms, but has {len(labels)}: {found}.")
    arms = np.array(sorted(labels), treatment.dtype)
    return arms, np.where(treatment == arms[1], 1.0, -1.0)


def code_groups(labels: Any, rows: int, name: str) -> np.ndarray:
    """Each row's group, numbered from 0. With several columns, each combination is a group."""
    columns = np.asarray(labels)
    if columns.ndim not in (1, 2) or len(columns) != rows:
        raise InputError(f"{name} needs a value for each of the {rows} rows.")
    if pd.isna(columns).any():
        raise InputError(f"{name} has missing values.")
    return combine_groups(list(columns.reshape(rows, -1).T))


def combine_groups(columns: list[np.ndarray]) -> np.ndarray:
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = pd.factorize(codes * len(codes) + pd.factorize(column, sort=True)[0], sort=True)[0]
    return codes
