import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import RULES, rescaled, trial
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.preprocessing import scale

from simstudy import (
    AutoRule,
    CoxRule,
    InputError,
    OutcomeWeightedRule,
    PseudoOutcomes,
    QLearningRule,
    survival_target,
)
from simstudy.rules.propensity import PropensityModel
from simstudy.sharing import sharing

every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


@every_rule
def test_learns_a_clear_rule_in_the_users_labels(rule):
    X, y, a = trial(0, n=600)
    frame = pd.DataFrame(X, columns=list("wxyz"))
    fitted = clone(rule).fit(frame, y, treatment=np.where(a > 0, "surgery", "drug"))
    assert np.mean(fitted.predict(frame) == np.where(X[:, 0] > 0, "surgery", "drug")) > 0.85
    assert_array_equal(fitted.predict(frame) == "surgery", fitted.decision_function(X) > 0)


@every_rule
@pytest.mark.parametrize("ties", [False, True])
def test_row_order_and_time_unit_do_not_matter(rule, ties):
    X, y, a = trial(1, ties=ties)
    order = np.random.default_rng(0).permutation(len(y))
    expected = clone(rule).fit(X, y, a).decision_function(X)
    assert_array_equal(clone(rule).fit(X[order], y[order], a[order]).decision_function(X), expected)
    assert_allclose(clone(rule).fit(X, rescaled(y, 365.25), a).decision_function(X), expected, atol=5e-3)


@every_rule
@pytest.mark.parametrize("case", ["few rows", "no censoring"])
def test_degenerate_samples_give_finite_rules(rule, case):
    X, y, a = trial(2, n=30, p=20) if case == "few rows" else trial(2)
    y["event"] |= case == "no censoring"
    fitted = clone(rule).fit(X, y, a, propensity=0.5)
    assert np.isfinite(fitted.decision_function(X)).all()
    assert fitted.flags_ or (case == "no censoring" and isinstance(rule, CoxRule | AutoRule))


def test_shared_work_changes_no_number():
    X, y, a = trial(3)
    alone = [clone(rule).fit(X, y, a).decision_function(X) for rule in RULES.values()]
    with sharing():
        assert_array_equal([clone(rule).fit(X, y, a).decision_function(X) for rule in RULES.values()], alone)


@pytest.mark.parametrize("ridge", [False, True])
def test_q_learning_agrees_with_scikit_learn(ridge):
    X, y, a = trial(4)
    X = scale(X)
    terms = np.column_stack([X, a, X * a[:, None]])
    w = PseudoOutcomes(2).fit(y, None, terms).weights(y, terms).values
    regression = Ridge(alpha=0.1 * len(y)) if ridge else LinearRegression()
    regression.fit(scale(terms), np.log(np.minimum(y["time"], 2)), w / w.mean())
    rule = QLearningRule(2, ridge=ridge, penalties=[0.1]).fit(X, y, a)
    assert_allclose(
        [rule.contrast_.intercept, *rule.contrast_.coef],
        2 * (regression.coef_ / terms.std(axis=0))[4:],
        rtol=1e-6,
    )


@every_rule
def test_the_default_horizon_is_supported_in_each_arm(rule):
    rng = np.random.default_rng(0)
    X, a = rng.normal(size=(1500, 2)), rng.integers(2, size=1500)
    T, C = rng.exponential(2 * np.exp(0.5 * a)), np.where(a == 1, rng.uniform(0.5, 1.5, 1500), 3)
    fitted = clone(rule).fit(X, survival_target(np.minimum(T, C), T <= C), a)
    assert fitted.horizon_ == pytest.approx(1.3, abs=0.04)  # where a fifth of the short arm is uncensored
    assert fitted.predict(X).mean() > 0.5


def test_propensity_is_constant_when_randomised_and_follows_confounding():
    X, _, a = trial(5, n=2000)
    assert PropensityModel(X, a)(X).std() < 0.02
    chance = expit(X[:, 1])
    confounded = np.where(np.random.default_rng(0).random(len(X)) < chance, 1, -1)
    assert np.abs(PropensityModel(X, confounded)(X) - chance).mean() < 0.03


@pytest.mark.parametrize(
    ("rule", "change", "cause"),
    [
        (OutcomeWeightedRule(), {"treatment": np.arange(200) % 3}, "exactly two arms"),
        (OutcomeWeightedRule(), {"treatment": ["a", None] * 100}, "missing"),
        (OutcomeWeightedRule(), {"propensity": 1.0}, "between 0 and 1"),
        (OutcomeWeightedRule(kernel="gausian"), {}, "Did you mean 'gaussian'"),
        (OutcomeWeightedRule(horizon=1e-9), {}, "no events before the horizon"),
        (OutcomeWeightedRule(horizon=-1), {}, "positive"),
        (CoxRule(), {"survival_basis": np.ones((200, 2))}, "function of"),
    ],
)
def test_bad_input_is_refused_with_its_cause(rule, change, cause):
    X, y, a = trial(6)
    with pytest.raises(InputError, match=cause):
        rule.fit(X, y, **{"treatment": a, **change})


def test_the_gaussian_kernel_refuses_large_samples():
    y = survival_target(np.arange(1, 10_002), np.ones(10_001))
    with pytest.raises(InputError, match="at most 10,000 rows"):
        OutcomeWeightedRule(kernel="gaussian").fit(np.ones((10_001, 1)), y, np.arange(10_001) % 2)
