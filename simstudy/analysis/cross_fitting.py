"""Doubly robust scores for valuing a rule on rows that did not train it."""

from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from simstudy.rules.propensity import PropensityModel
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.trial import Trial, interaction_basis
from simstudy.survival.pseudo_outcomes import PseudoOutcomes, Weights

RIDGE = 10.0  # keeps the working models' weights stable when terms are many and events few


class CrossFit(NamedTuple):
    """A value for each row, from models that never saw it."""

    second: np.ndarray  # whether the rule chose the arm +1
    scores: np.ndarray  # for the arms −1 and +1; the mean of each is the value of giving everyone that arm
    propensity: np.ndarray  # before clipping
    weights: Weights
    rules: list[TreatmentRule]

    @property
    def rule_scores(self) -> np.ndarray:
        return np.where(self.second, self.scores[1], self.scores[0])


def cross_fit(rule: TreatmentRule, trial: Trial, scale: str, folds: int, seed: int) -> CrossFit:
    """The score of arm a is μ(X, a) + 1{A = a} {R − μ(X, a)} / P(a | X), with R the doubly robust outcome."""
    X, y, a, n = trial.X, trial.y, trial.a, len(trial.a)
    fold = np.empty(n, int)
    fold[np.lexsort((np.random.default_rng(seed).random(n), a, y["event"]))] = np.arange(n) % folds
    weights = Weights(np.empty(n), np.empty(n, bool))
    fit = CrossFit(np.empty(n, bool), np.empty((2, n)), np.empty(n), weights, [])
    basis = interaction_basis(X, a)
    for train, test in ((fold != k, fold == k) for k in range(folds)):
        if trial.propensity is None:
            model = PropensityModel(X[train], a[train])
            fit.propensity[test] = model.unclipped(X[test])
            known, chance = model(X[train]), model(X[test])
        else:
            fit.propensity[test] = trial.propensity[test]
            known, chance = trial.propensity[train], trial.propensity[test]
        fit.rules.append(clone(rule).fit(X[train], y[train], a[train], known))
        fit.second[test] = fit.rules[-1].decision_function(X[test]) > 0

        outcomes = PseudoOutcomes(rule.horizon, scale, ridge=RIDGE).fit(y[train], basis[train], basis[train])
        R = outcomes.transform(y[test], basis[test], basis[test])
        weights.values[test], weights.floored[test] = outcomes.weights(y[test], basis[test])
        for scores, arm, arm_chance in zip(fit.scores, (-1.0, 1.0), (1 - chance, chance)):
            mu = outcomes.expected(interaction_basis(X[test], np.full(len(R), arm)))
            scores[test] = mu + (a[test] == arm) * (R - mu) / arm_chance
    return fit
