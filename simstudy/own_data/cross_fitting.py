"""Valuing a treatment rule on rows that did not train it."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit
from sklearn.base import clone

from simstudy.own_data.folds import balanced_folds, fitting_variance
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.trial import Trial
from simstudy.rules.value import arm_scores
from simstudy.survival.pseudo_outcomes import Weights

_LEAST_FREEDOM = 4.0


class Estimate(NamedTuple):
    """With its 95% interval."""

    estimate: float
    lower: float
    upper: float


class CrossFit:
    """For each row, a recommendation and doubly robust scores from models that never saw it.

    Pairs of values are for the trial's arms −1 and +1.
    """

    def __init__(self, rule: TreatmentRule, trial: Trial, scale: str, folds: int, seed: int) -> None:
        self._rule = rule
        self._trial = trial
        self._folds = folds
        self._fold = balanced_folds(folds, seed, trial.a, trial.y["event"])
        rows = len(trial.a)
        self.chooses_plus = np.empty(rows, bool)
        self.scores = np.empty((2, rows))
        self.propensity = np.empty(rows)
        self.weights = Weights(np.empty(rows), np.empty(rows, bool))
        for k in range(folds):
            test = self._fold == k
            self.chooses_plus[test] = self._choices(test)[test]
            held_out = arm_scores(trial, ~test, test, rule.horizon_, scale)
            self.scores[:, test] = held_out.scores
            self.propensity[test] = held_out.propensity
            self.weights.values[test], self.weights.floored[test] = held_out.weights

    def _choices(self, left_out: np.ndarray) -> np.ndarray:
        """Whether a rule that is learnt without some rows gives each row the arm +1."""
        trial = self._trial
        train = ~left_out
        known = None if trial.propensity is None else trial.propensity[train]
        rule = clone(self._rule).fit(trial.X[train], trial.y[train], trial.a[train], known)
        return rule.decision_function(trial.X) > 0

    def everyone(self) -> list[Estimate]:
        """The value of giving everyone each arm."""
        return [_mean(scores) for scores in self.scores]

    def arm_difference(self, arm: int) -> Estimate:
        """The value of giving everyone the arm of this index, less that of the other."""
        return _mean(self.scores[arm] - self.scores[1 - arm])

    def rule(self, final_choices: np.ndarray) -> tuple[Estimate, list[Estimate]]:
        """The value of the rule that makes these choices, and its gain over giving everyone each arm."""
        followed = np.where(self.chooses_plus, self.scores[1], self.scores[0])
        contrast = (self.scores[1] - self.scores[0]) / len(followed)

        def shifts(j: int, k: int) -> tuple[np.ndarray, np.ndarray]:
            change = (1.0 * self._choices(np.isin(self._fold, (j, k))) - self.chooses_plus) * contrast
            return change[self._fold == j].sum(), change[self._fold == k].sum()

        quantities = np.array([followed, *(followed - self.scores)])
        variances = quantities.var(axis=1, ddof=1) / len(followed)
        added = np.full(3, fitting_variance(self._folds, shifts, variances))
        # The held-out choices say nothing of rows for which the final rule chooses otherwise.
        added += np.sum(contrast[final_choices != self.chooses_plus] ** 2)
        value, *gains = (_mean(quantity, extra) for quantity, extra in zip(quantities, added))
        return value, gains


def _mean(x: np.ndarray, added_variance: float = 0.0) -> Estimate:
    """A t interval whose degrees of freedom fall when a few large values make up the variance (Satterthwaite)."""
    squares = (x - x.mean()) ** 2
    variance = squares.sum() / (len(x) - 1) / len(x) + added_variance
    freedom = len(x) - 1.0
    if squares.var() > 0:
        freedom = min(freedom, 2 * len(x) * squares.mean() ** 2 / squares.var())
    margin = stdtrit(max(freedom, _LEAST_FREEDOM), 0.975) * np.sqrt(variance)
    return Estimate(float(x.mean()), float(x.mean() - margin), float(x.mean() + margin))
