import numpy as np
import pytest
from lifelines import KaplanMeierFitter, NelsonAalenFitter
from numpy.testing import assert_allclose
from samples import censored, rescaled
from sklearn.linear_model import LinearRegression

from simstudy import (
    CoxPH,
    InputError,
    ThresholdRegression,
    cox_snell,
    prediction_accuracy,
    schemper_henderson,
    stare_perme_henderson,
    survival_target,
)
from simstudy.survival.interpolation import ERROR_BOUND

seeds_and_ties = pytest.mark.parametrize(("seed", "ties"), [(s, t) for s in range(3) for t in (False, True)])


def all_four(X, y, horizon=None, ties="efron"):
    model = CoxPH(ties).fit(X, y)
    r2, l2, *_ = prediction_accuracy(y, model.predict_mean(X, horizon), horizon)
    return (
        r2,
        l2,
        schemper_henderson(model, X, y, horizon),
        stare_perme_henderson(y, model.predict_risk(X), horizon),
    )


def test_agree_with_r(public):
    expected = [public.r["breslow"][name] for name in ("r2", "l2", "r2_sh", "r2_sph")]
    assert_allclose(all_four(public.X, public.y, np.inf, "breslow"), expected, rtol=1e-6)
    assert_allclose(all_four(public.X, public.y, np.inf)[3], public.r["efron"]["r2_sph"], rtol=1e-6)


def test_every_default_horizon_is_the_last_time_that_a_fifth_are_followed():
    X, y = censored(0, n=400)
    y = survival_target(np.minimum(y["time"], limit := np.linspace(0.01, 2, 400)), y["event"] & (y["time"] < limit))
    uncensored = KaplanMeierFitter().fit(y["time"], ~y["event"]).survival_function_.iloc[:, 0]
    horizon = uncensored.index[uncensored < 0.2][0]
    assert horizon < 0.8 * y["time"].max()
    assert all_four(X, y) == all_four(X, y, horizon)


@pytest.mark.parametrize("public", ["rossi"], indirect=True)
def test_the_default_horizon_counts_those_followed_to_the_end(public):
    assert_allclose(all_four(public.X, public.y)[:2], [0.068, 1.000], atol=6e-4)


@seeds_and_ties
def test_row_order_and_time_unit_do_not_matter(seed, ties):
    X, y = censored(seed, ties=ties)
    order = np.random.default_rng(seed).permutation(len(y))
    assert_allclose(all_four(X[order], rescaled(y[order], 365), 730), all_four(X, y, 2), rtol=1e-8)


@seeds_and_ties
def test_both_decompositions_hold_with_kaplan_meier_jumps_as_weights(seed, ties):
    X, y = censored(seed, ties=ties)
    T, m = y["time"], np.exp(-X[:, 0])
    jumps = -KaplanMeierFitter().fit(T, y["event"]).survival_function_.diff().iloc[:, 0]
    w = np.array([jumps[t] / y["event"][T == t].sum() if event else 0 for event, t in y])
    r2, l2, intercept, slope = prediction_accuracy(y, m, np.inf)
    f, mean = intercept + slope * m, np.average(T, weights=w)
    assert_allclose(r2, w @ (f - mean) ** 2 / (w @ (T - mean) ** 2))
    assert_allclose(1 - r2, w @ (T - f) ** 2 / (w @ (T - mean) ** 2))
    assert_allclose(1 - l2, w @ (f - m) ** 2 / (w @ (T - m) ** 2))


def test_without_censoring_least_squares_has_the_classical_r2():
    X, y = censored(0)
    y["event"] = True
    line = LinearRegression().fit(X, y["time"])
    assert_allclose(prediction_accuracy(y, line.predict(X))[:2], [line.score(X, y["time"]), 1])


def test_a_constant_prediction_explains_nothing():
    _, y = censored(1)
    assert prediction_accuracy(y, np.full(len(y), 0.1)).r2 == 0
    assert stare_perme_henderson(y, np.full(len(y), 0.1)) == 0


def schemper_by_definition(model, X, y, horizon):
    T, event = y["time"], y["event"]
    marginal = KaplanMeierFitter().fit(T, event)
    curves = {
        "D": lambda t: np.tile(marginal.predict(t), (len(T), 1)),
        "Dx": lambda t: model.predict_survival(X, t),
    }
    times, loss = np.unique(T[event & (T <= horizon)]), {}
    weights = -np.diff(np.r_[1, marginal.predict(times)])  # proportional to d(t)/Ĝ(t−)
    for name, curve in curves.items():
        S = curve(times)
        q = S / np.maximum(np.diag(curve(T)), 1e-300)[:, None]
        after = np.where(event[:, None], S, q * (1 - S) + (1 - q) * S)
        loss[name] = np.where(T[:, None] > times, 1 - S, after).sum(axis=0) @ weights
    return 1 - loss["Dx"] / loss["D"]


@seeds_and_ties
@pytest.mark.parametrize("Model", [CoxPH, ThresholdRegression])
def test_schemper_henderson_matches_its_definition(Model, seed, ties):
    X, y = censored(seed, ties=ties, effect=1.5)
    model = Model().fit(X, y)
    assert abs(schemper_henderson(model, X, y, 1.5) - schemper_by_definition(model, X, y, 1.5)) < 20 * ERROR_BOUND


def test_cox_snell_curve_is_the_nelson_aalen_of_the_residuals():
    X, y = censored(2, n=2000)
    right, wrong = CoxPH().fit(X, y), ThresholdRegression().fit(X, y)
    residuals = -np.log(np.diag(wrong.predict_survival(X, y["time"])))
    expected = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(residuals, y["event"])
    plot = cox_snell(wrong, X, y)
    assert_allclose(plot.hazard, expected.predict(plot.residuals * (1 + 1e-9)), atol=2e-3)
    assert cox_snell(right, X, y).misfit < 0.01 < plot.misfit


def test_undefined_measures_are_refused():
    y = survival_target([2, 2, 2], [1, 1, 1])
    with pytest.raises(InputError, match="all observed times are equal"):
        prediction_accuracy(y, [1, 2, 3])
    with pytest.raises(InputError, match="infinite"):
        prediction_accuracy(survival_target([1, 2], [1, 1]), [1, np.inf])
    with pytest.raises(InputError, match="outlives"):
        stare_perme_henderson(y, [1, 2, 3])
