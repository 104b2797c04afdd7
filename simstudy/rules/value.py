"""Doubly robust scores, whose mean over the arms that a rule chooses estimates its value."""

from typing import NamedTuple

import numpy as np

from simstudy.rules.propensity import PropensityModel
from simstudy.rules.trial import Trial, interaction_basis
from simstudy.survival.pseudo_outcomes import PseudoOutcomes, Weights, censoring_times
from simstudy.survival.selection import RIDGE, select_terms
from simstudy.survival.target import truncate

ARMS = (-1.0, 1.0)


class ArmScores(NamedTuple):
    scores: np.ndarray  # a row for each of `ARMS`; its mean is the value of giving everyone that arm
    propensity: np.ndarray  # P(a = +1 | X), before clipping
    weights: Weights


def arm_scores(trial: Trial, train: np.ndarray, test: np.ndarray, horizon: float, scale: str) -> ArmScores:
    """μ(X, a) + 1{A = a} {R − μ(X, a)} / P(a | X) for the test rows, with R the doubly robust outcome.

    The working models are fitted to the training rows. They are Cox models with the arm, and with those of the
    covariates and their products with the arm that the data support.
    """
    if trial.propensity is None:
        model = PropensityModel(trial.X[train], trial.a[train])
        propensity = model.unclipped(trial.X[test])
        chance = model(trial.X[test])
    else:
        propensity = chance = trial.propensity[test]

    basis = trial.design(None, "basis")
    arm = [trial.X.shape[1]]
    time, observed = truncate(trial.y["time"][train], trial.y["event"][train], horizon)
    survival_terms = select_terms(basis[train], time, observed & (time < horizon), arm)
    censoring_terms = select_terms(basis[train], censoring_times(time, observed), ~observed, arm)
    survival = basis[:, survival_terms]
    censoring = basis[:, censoring_terms]
    outcomes = PseudoOutcomes(horizon, scale, ridge=RIDGE).fit(trial.y[train], survival[train], censoring[train])
    R = outcomes.transform(trial.y[test], survival[test], censoring[test])

    scores = np.empty((2, len(R)))
    for row, a, arm_chance in zip(scores, ARMS, (1 - chance, chance)):
        under_arm = interaction_basis(trial.standardised[0][test], np.full(len(R), a))
        mu = outcomes.expected(under_arm[:, survival_terms])
        row[:] = mu + (trial.a[test] == a) * (R - mu) / arm_chance
    return ArmScores(scores, propensity, outcomes.weights(trial.y[test], censoring[test]))
