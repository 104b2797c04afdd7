"""What holds for every survival model, and the parametric ones against R."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import censored, rescaled
from scipy import integrate, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from simstudy import (
    CoxPH,
    InputError,
    LogNormalAFT,
    ThresholdRegression,
    WeibullAFT,
    prediction_accuracy,
    survival_target,
)
from simstudy.survival import wiener

PARAMETRIC = [ThresholdRegression, WeibullAFT, LogNormalAFT]
every_model = pytest.mark.parametrize("Model", [CoxPH, *PARAMETRIC])


@every_model
@pytest.mark.parametrize("ties", [False, True])
def test_row_order_and_time_unit_do_not_matter(Model, ties):
    X, y = censored(0, ties=ties)
    order = np.random.default_rng(0).permutation(len(y))
    expected = Model().fit(X, y).predict_mean(X)
    assert_allclose(clone(Model()).fit(X[order], rescaled(y[order], 365)).predict_mean(X), 365 * expected, rtol=1e-5)


@pytest.mark.parametrize("Model", PARAMETRIC)
def test_mean_is_the_area_under_the_curve(Model):
    X, y = censored(1)
    model = Model().fit(X, y)
    area = integrate.quad_vec(lambda t: model.predict_survival(X[:8], [t])[:, 0], 0, 2.5)[0]
    assert_allclose(model.predict_mean(X[:8], 2.5), area, rtol=1e-6)


@every_model
def test_dataframe_columns_are_matched_by_name(Model):
    X, y = censored(2)
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    with pytest.raises(NotFittedError):
        Model().predict_mean(frame)
    model = Model().fit(frame, y)
    assert_allclose(model.predict_mean(frame[["c", "a", "b"]]), model.predict_mean(X))
    with pytest.raises(InputError, match="lacks columns"):
        model.predict_mean(frame[["a", "b"]])


@every_model
def test_bad_data_are_refused_with_their_cause(Model):
    X, y = censored(3)
    with pytest.raises(InputError, match="no events"):
        Model().fit(X, survival_target(y["time"], np.zeros(len(y))))
    with pytest.raises(InputError, match="119 rows"):
        Model().fit(X[1:], y)
    X[7, 1] = np.nan
    with pytest.raises(InputError, match=r"missing.*row 7, column 1"):
        Model().fit(X, y)


@pytest.mark.parametrize(
    ("time", "event", "cause"),
    [
        ([1, -2], [1, 0], "negative"),
        ([1, 2], [1, 2], "coded 1/2"),
        ([1, np.nan], [1, 0], "missing"),
        ([1], [1, 0], "shapes"),
    ],
)
def test_bad_targets_are_refused_with_their_cause(time, event, cause):
    with pytest.raises(InputError, match=cause):
        survival_target(time, event)


@pytest.mark.parametrize("Model", PARAMETRIC)
def test_an_event_at_time_zero_is_refused(Model):
    X, y = censored(4)
    y[0] = (True, 0)
    with pytest.raises(InputError, match="time 0"):
        Model().fit(X, y)


@pytest.mark.parametrize(("Model", "name"), [(WeibullAFT, "weibull"), (LogNormalAFT, "lognormal")])
def test_aft_agrees_with_r(public, Model, name):
    model, r = Model().fit(public.X, public.y), public.r[name]
    assert_allclose([model.intercept_, *model.coef_, model.scale_], [*r["coef"], r["scale"]], rtol=1e-6)
    assert_allclose(model.log_likelihood_, r["log_likelihood"], rtol=1e-9)
    means = model.predict_mean(public.X, np.inf)
    assert_allclose(means[:5], r["means"], rtol=1e-6)
    assert_allclose(prediction_accuracy(public.y, means, np.inf)[:2], [r["r2"], r["l2"]], rtol=1e-6)


def test_threshold_regression_reaches_the_optimum(public):
    model, r = ThresholdRegression().fit(public.X, public.y), public.r["threshold"]
    assert model.converged_ and not model.flags_
    assert_allclose(model.log_likelihood_, r["log_likelihood"], rtol=1e-9)
    assert_allclose(model.log_start_coef_, r["log_start"], rtol=1e-5)
    assert_allclose(model.drift_coef_, r["drift"], rtol=1e-5)
    assert np.isinf(model.predict_mean(public.X, np.inf)).any() and np.isfinite(model.predict_mean(public.X)).all()


@every_model
def test_separation_is_flagged_and_finite(Model):
    X, y = censored(0)
    X[:, 2] = ~y["event"] & (X[:, 2] > 0)
    model = Model().fit(X, y)
    assert model.flags_[0].startswith("separation") and np.isfinite(model.predict_mean(X)).all()


@every_model
@pytest.mark.parametrize("seed", range(2))
def test_more_terms_than_events_is_flagged_and_finite(Model, seed):
    X, y = censored(seed, n=45, p=35)
    model = Model().fit(X, y)
    assert "more terms than events" in model.flags_ and np.isfinite(model.predict_mean(X)).all()


def test_first_passage_survival_agrees_with_scipy_far_into_the_tail():
    t, start, drift = np.array([0.5, 5, 50, 5000]), 30.0, -2.0
    expected = stats.invgauss.logsf(t, 1 / (start * -drift), scale=start**2)
    assert_allclose(wiener.log_survival(t, start, drift), expected, rtol=1e-8)
