"""What every estimator promises: DataFrames, pickling, and the tools of scikit-learn and scikit-survival."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from samples import MODELS, RULES, trial
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import metrics

from simstudy import InputError, survival_target

every_estimator = pytest.mark.parametrize("estimator", (MODELS | RULES).values(), ids=MODELS | RULES)
every_model = pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)

X, OUTCOME, A = trial(0, n=240)
Y = survival_target(OUTCOME["time"], OUTCOME["event"], np.where(A > 0, "surgery", "drug"))
FRAME = pd.DataFrame(
    {
        "marker": X[:, 0],
        "age": X[:, 1],
        "sex": np.where(X[:, 2] > 0, "male", "female"),
        "grade": pd.Categorical(np.digitize(X[:, 3], [-0.7, 0, 0.7]) + 1),
    }
)


def output(estimator, X):
    return getattr(estimator, "decision_function", estimator.predict)(X)


@every_estimator
def test_text_and_category_columns_become_indicators(estimator):
    fitted = clone(estimator).fit(FRAME, Y)
    by_hand = pd.get_dummies(FRAME, drop_first=True).to_numpy(float)
    assert fitted.terms_ == ["marker", "age", "sex = male", "grade = 2", "grade = 3", "grade = 4"]
    assert_allclose(output(fitted, FRAME), output(clone(estimator).fit(by_hand, Y), by_hand))
    assert_allclose(output(fitted, FRAME.iloc[:1, ::-1]), output(fitted, FRAME)[:1], rtol=1e-4)


@every_estimator
def test_unusable_columns_are_named(estimator):
    with pytest.raises(NotFittedError):
        clone(estimator).predict(FRAME)
    with pytest.raises(InputError, match="'seen' must hold only numbers or only text"):
        clone(estimator).fit(FRAME.assign(seen=pd.Timestamp("2020-01-01")), Y)
    fitted = clone(estimator).fit(FRAME, Y)
    with pytest.raises(InputError, match="'sex' has the level 'other' in row 0"):
        fitted.predict(FRAME.assign(sex="other"))
    with pytest.raises(InputError, match=r"lacks columns.*age"):
        fitted.predict(FRAME.drop(columns="age"))


@every_estimator
def test_a_fit_survives_pickling(estimator):
    fitted = clone(estimator).fit(FRAME, Y)
    assert_array_equal(output(pickle.loads(pickle.dumps(fitted)), FRAME), output(fitted, FRAME))


@every_estimator
def test_pipelines_cross_validation_and_searches(estimator):
    scaled = make_column_transformer((StandardScaler(), ["marker", "age"]))
    scores = cross_val_score(make_pipeline(scaled, estimator), FRAME, Y, cv=2, error_score="raise")
    first = clone(estimator).fit(FRAME.iloc[120:, :2], Y[120:]).score(FRAME.iloc[:120, :2], Y[:120])
    assert scores[0] == pytest.approx(first, abs=1e-6)
    grid = {name: [value] for name, value in estimator.get_params().items()}
    search = GridSearchCV(make_pipeline(scaled, estimator), {}, cv=2, error_score="raise").fit(FRAME, Y)
    assert search.best_score_ == pytest.approx(scores.mean())
    assert len(GridSearchCV(estimator, grid, cv=2, error_score="raise").fit(FRAME, Y).predict(FRAME)) == 240


@every_estimator
@pytest.mark.parametrize("seed", range(2))
def test_origins_units_and_arm_names_do_not_matter(estimator, seed):
    X, y, a = trial(seed, ties=bool(seed))
    X[:, 1] = np.round(8 * X[:, 1])
    rng = np.random.default_rng(seed)
    moved = X * [rng.uniform(1e-4, 1e-3), 1, rng.uniform(1e3, 1e4), 1] + [
        0,
        20230600,
        -5e4,
        rng.uniform(50, 70),
    ]
    named = survival_target(y["time"], y["event"], np.where(a > 0, "B", "A"))
    renamed = survival_target(y["time"], y["event"], np.where(a > 0, "Active", "Placebo"))
    expected = output(clone(estimator).fit(X, named), X)
    sign = -1 if hasattr(estimator, "decision_function") else 1
    assert_allclose(sign * output(clone(estimator).fit(moved, renamed), moved), expected, atol=1e-4)


@every_model
def test_scikit_survivals_scorers(model):
    fitted = clone(model).fit(FRAME, OUTCOME)
    harrell = metrics.concordance_index_censored(OUTCOME["event"], OUTCOME["time"], fitted.predict(FRAME))[0]
    assert fitted.score(FRAME, OUTCOME) == pytest.approx(harrell)
    assert harrell > 0.55

    times = np.array([0.3, 0.6, 1.2])
    uno = metrics.as_concordance_index_ipcw_scorer(clone(model), tau=2).fit(FRAME, OUTCOME)
    brier = metrics.as_integrated_brier_score_scorer(clone(model), times).fit(FRAME, OUTCOME)
    early = OUTCOME["time"] < 3
    expected = metrics.integrated_brier_score(
        OUTCOME, OUTCOME[early], fitted.predict_survival(FRAME[early], times), times
    )
    assert uno.score(FRAME, OUTCOME) > 0.55
    assert brier.score(FRAME[early], OUTCOME[early]) == pytest.approx(-expected)


@every_rule
def test_a_rules_score_is_its_value(rule):
    """The truth is simulated from the law of `trial`, under the arms that the rule chooses."""
    X, y, a = trial(1, n=6000)
    fitted = clone(rule).set_params(horizon=2).fit(X[:600], y[:600], a[:600])
    rng = np.random.default_rng(0)
    times = rng.exponential(np.exp(X[:, 0] * fitted.predict(X) + 0.3 * X[:, 1]), (50, len(X)))
    assert fitted.score(X, y, a) == pytest.approx(np.log(np.minimum(times, 2)).mean(), abs=0.06)


def test_the_arms_can_be_routed_instead():
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_val_score(RULES["Q"], FRAME, OUTCOME, params={"treatment": Y["treatment"]}, cv=2)
    assert_allclose(routed, cross_val_score(RULES["Q"], FRAME, Y, cv=2))
