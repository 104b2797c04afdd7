"""Choosing the terms of a Cox working model from the data."""

from collections.abc import Sequence

import numpy as np

from simstudy.survival.cox_solver import null_score

LEAST_CHI_SQUARE = 4.0
EVENTS_A_TERM = 8
RIDGE = 2.0  # on the chosen terms, which look stronger than they are


def select_terms(basis: np.ndarray, time: np.ndarray, event: np.ndarray, always: Sequence[int] = ()) -> list[int]:
    """Forward selection by the score test: the columns in `always`, then each that adds a chi-square of 4."""
    score, information = null_score(basis, time, event)
    negligible = 1e-8 * max(event.sum(), 1)
    chosen: list[int] = []
    while len(chosen) < basis.shape[1]:
        variance = np.diag(information)
        chi_squares = np.where(variance > negligible, score**2 / np.maximum(variance, negligible), 0)
        if len(chosen) < len(always):
            column = always[len(chosen)]
        else:
            column = int(chi_squares.round(9).argmax())
            if chi_squares[column] < LEAST_CHI_SQUARE or EVENTS_A_TERM * len(chosen) > event.sum():
                break
        chosen.append(column)
        # What the remaining columns add to those chosen.
        overlap = information[:, column] / max(variance[column], negligible)
        score = score - overlap * score[column]
        information = information - np.outer(overlap, information[column])
    return chosen
