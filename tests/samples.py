"""Seeded data, and every estimator, for property tests."""

import numpy as np

import simstudy
from simstudy import survival_target

MODELS = {
    "CoxPH": simstudy.CoxPH(),
    "Threshold": simstudy.ThresholdRegression(),
    "Weibull": simstudy.WeibullAFT(),
    "LogNormal": simstudy.LogNormalAFT(),
}
RULES = {
    "Auto": simstudy.AutoRule(),
    "Cox": simstudy.CoxRule(),
    "Q": simstudy.QLearningRule(),
    "L2Q": simstudy.QLearningRule(ridge=True),
    "ICO": simstudy.OutcomeWeightedRule(outcome="inverse_weighted"),
    "DRO": simstudy.OutcomeWeightedRule(),
    "Gaussian": simstudy.OutcomeWeightedRule(kernel="gaussian"),
}


def censored(seed, n=120, p=3, ties=False, effect=0.6):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    survival, censoring = rng.exponential(np.exp(-effect * X[:, 0])), rng.exponential(2, n)
    if ties:
        survival, censoring = np.ceil(4 * survival) / 4, np.ceil(4 * censoring) / 4
    return X, survival_target(np.minimum(survival, censoring), survival <= censoring)


def trial(seed, n=200, p=4, ties=False):
    """The arm +1 is better where the first covariate is positive."""
    rng = np.random.default_rng(seed)
    X, a = rng.normal(size=(n, p)), rng.choice([-1, 1], n)
    survival, censoring = rng.exponential(np.exp(X[:, 0] * a + 0.3 * X[:, 1])), rng.exponential(4, n)
    if ties:
        survival, censoring = np.ceil(4 * survival) / 4, np.ceil(4 * censoring) / 4
    return X, survival_target(np.minimum(survival, censoring), survival <= censoring), a


def rescaled(y, unit):
    return survival_target(y["time"] * unit, y["event"])
