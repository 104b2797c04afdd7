"""The cluster-robust (sandwich) variance of Cox coefficients (Lin and Wei 1989)."""

import numpy as np


def score_residuals(X: np.ndarray, eta: np.ndarray, time: np.ndarray, event: np.ndarray, efron: bool) -> np.ndarray:
    """Each row's part of the score in one stratum: its event's x − x̄, less what was expected while it was at risk."""
    times, position = np.unique(time, return_inverse=True)
    risk = np.exp(eta - eta.max())
    weighted = np.column_stack([risk, risk[:, None] * X])

    def by_time(values: np.ndarray, at: np.ndarray) -> np.ndarray:
        totals = np.zeros((len(times), values.shape[1]))
        np.add.at(totals, at, values)
        return totals

    # One step for each event. With Efron's rule, tied events leave the risk set a share at a time.
    step = np.sort(position[event])
    tied = np.bincount(step, minlength=len(times))
    gone = (np.arange(len(step)) - np.searchsorted(step, step)) / tied[step] * efron
    at_risk = np.cumsum(by_time(weighted, position)[::-1], axis=0)[::-1]
    sums = at_risk[step] - gone[:, None] * by_time(weighted[event], position[event])[step]
    means = sums[:, 1:] / sums[:, :1]
    hazards = np.column_stack([np.ones(len(step)), means]) / sums[:, :1]

    spared = event[:, None] * by_time(gone[:, None] * hazards, step)[position]
    exposure = np.cumsum(by_time(hazards, step), axis=0)[position] - spared
    mean_at_event = by_time(means / tied[step, None], step)[position]
    return event[:, None] * (X - mean_at_event) - risk[:, None] * (X * exposure[:, :1] - exposure[:, 1:])


def sandwich_errors(covariance: np.ndarray, residuals: np.ndarray, cluster: np.ndarray) -> np.ndarray:
    totals = np.zeros((cluster.max() + 1, residuals.shape[1]))
    np.add.at(totals, cluster, residuals)
    return np.linalg.norm(totals @ covariance, axis=0)
