import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from numpy.testing import assert_allclose
from samples import censored

from simstudy import CoxPH, survival_target
from simstudy.survival.interpolation import ERROR_BOUND


@pytest.mark.parametrize("ties", ["efron", "breslow"])
def test_agrees_with_r(public, ties):
    model, r = CoxPH(ties).fit(public.X, public.y), public.r[ties]
    assert_allclose(model.coef_, r["coef"], rtol=1e-6)
    assert_allclose(model.standard_errors_, r["se"], rtol=1e-6)
    assert_allclose(model.log_likelihood_, r["log_likelihood"], rtol=1e-9)
    assert model.converged_ and not model.separated_ and not model.flags_


def test_breslows_baseline_agrees_with_r(public):
    model, r = CoxPH("breslow").fit(public.X, public.y), public.r["breslow"]
    assert_allclose(-np.log(model.predict_survival(0 * public.X[:1], r["times"])[0]), r["baseline"], rtol=1e-6)
    assert_allclose(model.predict_mean(public.X, np.inf)[:5], r["means"], rtol=1e-6)


def test_efrons_baseline_agrees_with_r(two_arms):
    r = two_arms.r["efron_cox_survival"]
    curves = CoxPH().fit(two_arms.arm, two_arms.y).predict_survival([0, 1], r["times"])
    assert_allclose(curves, [r["arm_0"], r["arm_1"]], rtol=1e-6)


def test_times_that_differ_by_rounding_are_tied():
    entry = np.array([41.2, 10.1, 55.0, 10.2, 48.3, 66.6])
    time = np.array([41.5, 10.4, 55.3, 10.5, 48.9, 67.5]) - entry
    x, event = [1, 0, 1, 0, 1, 0], [0, 1, 1, 1, 1, 1]
    model, rounded = (CoxPH().fit(x, survival_target(t, event)) for t in (time, time.round(1)))
    assert model.coef_ == pytest.approx(-0.117, abs=5e-4)
    assert_allclose(model.predict_survival(x, [0.3]), rounded.predict_survival(x, [0.3]))


@pytest.mark.parametrize("ties", [False, True])
def test_agrees_with_lifelines(ties):
    X, y = censored(1, n=300, p=5, ties=ties)
    data = pd.DataFrame(X).rename(columns=str).assign(time=y["time"], event=y["event"])
    theirs = CoxPHFitter().fit(data, "time", "event", fit_options={"precision": 1e-20, "r_precision": 0})
    ours = CoxPH().fit(X, y)
    assert_allclose(ours.coef_, theirs.params_, rtol=1e-6)
    columns = ["coef", "se(coef)", "exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%", "z", "p"]
    assert_allclose(ours.summary(), theirs.summary[columns], rtol=1e-5)


def test_three_subjects_by_hand():
    # The likelihood is r/(2r + 1) × 1/(r + 1), which peaks at r = 1/√2.
    model = CoxPH().fit([[1], [0], [1]], survival_target([1, 2, 3], [1, 1, 0]))
    assert_allclose(model.coef_, -np.log(2) / 2, rtol=1e-7)


@pytest.mark.parametrize("effect", [0.1, 3, 40])
@pytest.mark.parametrize("horizon", [None, 0.5, 1e3])
def test_interpolated_mean_is_within_its_error_bound(effect, horizon):
    X, y = censored(2, n=400, effect=effect)
    model = CoxPH().fit(X, y)
    end = horizon or model.horizon_
    edges = np.r_[0, np.sort(y["time"][y["time"] < end]), end]
    exact = model.predict_survival(X, edges[:-1]) @ np.diff(edges)
    assert np.abs(model.predict_mean(X, horizon) - exact).max() <= ERROR_BOUND * end


@pytest.mark.parametrize("n", [20, 2000])
def test_a_covariate_that_orders_all_events_is_flagged_and_finite(n):
    X, y = -np.arange(n)[:, None], survival_target(1 + np.arange(n), np.ones(n))
    model = CoxPH().fit(X, y)
    assert model.separated_ and "separation" in model.flags_
    assert n < 100 or np.ptp(model.predict_risk(X)) > 700
    assert np.isfinite(model.predict_survival(X, [0, 5, n])).all()
    assert_allclose(model.predict_mean(X), y["time"], atol=0.6)


def test_a_group_without_events_is_separation():
    X, y = censored(3)
    X[:, 2] = ~y["event"] & (X[:, 2] > 0)
    model = CoxPH().fit(X, y)
    rest = CoxPH().fit(X[X[:, 2] == 0, :2], y[X[:, 2] == 0])
    assert model.separated_
    assert_allclose(model.coef_[:2], rest.coef_, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_more_terms_than_events_is_flagged_and_finite(seed):
    X, y = censored(seed, n=45, p=41)
    model = CoxPH().fit(X, y)
    assert "more terms than events" in model.flags_ and model.separated_
    assert np.isfinite(model.coef_).all() and np.isfinite(model.predict_mean(3 * X)).all()


def test_collinear_and_constant_columns_change_no_prediction():
    X, y = censored(4)
    wide = np.column_stack([X, X[:, 0] - 2 * X[:, 1], np.full(len(X), 0.1)])
    model = CoxPH().fit(wide, y)
    assert model.flags_ == ("collinear terms",)
    assert_allclose(model.predict_mean(wide), CoxPH().fit(X, y).predict_mean(X), rtol=1e-7)


def test_tied_strata_with_risks_that_span_many_orders_agree_with_lifelines():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 2))
    rank = (-9 * X[:, 0] - rng.gumbel(size=400)).argsort().argsort()
    data = pd.DataFrame(X, columns=["u", "v"]).assign(time=1 + rank // 6, event=rng.random(400) < 0.8)
    data["centre"] = rng.integers(3, size=400)
    options = {"precision": 1e-20, "r_precision": 0, "step_size": 0.5}
    theirs = CoxPHFitter().fit(data, "time", "event", strata="centre", fit_options=options)
    ours = CoxPH().fit(X, survival_target(data["time"], data["event"]), strata=data["centre"])
    assert np.ptp(ours.predict(X)) > 40
    assert_allclose(ours.coef_, theirs.params_, rtol=1e-6)
    assert_allclose(ours.standard_errors_, theirs.standard_errors_, rtol=1e-6)
