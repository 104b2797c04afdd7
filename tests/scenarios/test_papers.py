"""The papers' scenarios, against values calculated independently."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import exp1

from simstudy import CoxPH, ThresholdRegression, load_scenario, prediction_accuracy, survival_target
from simstudy import schemper_henderson as r2_sh
from simstudy import stare_perme_henderson as r2_sph


@pytest.mark.parametrize(
    ("name", "settings", "censored", "values"),
    [
        ("cox_cox", {}, 0.588, [-0.2008, -0.3118, -0.2281]),
        ("cox_aft", {}, 0.316, [0.0760, -0.0972, -0.0461]),
        ("aft_cox", {}, 0.359, [-0.3728, -0.4031, -0.6547]),
        ("aft_aft", {}, 0.319, [0.0316, 0.0159, -0.3220]),
        ("nonlinear", {}, 0.582, [-0.2085, -0.2276, -0.2914]),
        ("nonlinear", {"control_code": -1}, 0.504, [-0.1896, -0.2276, -0.3585]),
    ],
)
def test_zhao(name, settings, censored, values):
    scenario = load_scenario(name, **settings)
    test = scenario.truth.test_set
    assert_allclose(scenario.censoring_rate, censored, atol=1e-3)
    assert_allclose([test.optimal_value, test.plus.mean(), test.minus.mean()], values, atol=3e-4)
    sample = scenario.sample(40_000)
    assert list(sample)[:4] == ["time", "event", "a", "x1"] and sample.shape[1] == 33
    assert_allclose(np.mean(~sample["event"] & (sample["time"] < scenario.horizon)), censored, atol=0.01)


def test_quadrature_matches_the_closed_form_for_log_time():
    test = load_scenario("cox_cox").truth.test_set
    x1, x2, x3 = test.X.T[:3]
    eta = 0.6 * x1 - 0.8 * x2 + (0.6 - 0.4 * x1 - 0.2 * x2 - 0.4 * x3)
    assert_allclose(test.plus, -(np.euler_gamma + eta + exp1(1.5**2 * np.exp(eta))) / 2, atol=1e-8)


def population(scenario):
    subjects = scenario.truth.population(2**17)
    return subjects.columns["x1"][:, None], survival_target(subjects.time, subjects.event)


@pytest.mark.parametrize(
    ("name", "target", "parameter", "rho2", "means", "cox_l2"),
    [
        ("weibull", None, 0.52, 0.2053, [14.17, 5.00, 1.906], 1.000),
        ("lognormal", None, 0.52, 0.1962, [18.27, 6.45, 2.483], 1.000),
        ("inverse_gaussian", None, -1.55, 0.1951, [130.7, 46.98, 18.69], 0.984),
        ("weibull", 0.5, 0.2448, 0.5, [14.67, 5.29, 2.123], 1.000),
        ("lognormal", 0.5, 0.2702, 0.5, [16.77, 6.05, 2.431], 0.998),
        ("inverse_gaussian", 0.5, -2.4274, 0.5, [90.3, 31.81, 12.01], 0.966),
    ],
)
def test_li_and_wang(name, target, parameter, rho2, means, cox_l2):
    scenario = load_scenario(name, rho2=target)
    assert_allclose(scenario.parameters[scenario.config["solve"]["parameter"]], parameter, atol=1e-4)
    assert_allclose(scenario.truth.rho2, rho2, atol=1e-4)
    solved = [load_scenario(name, rate, rho2=target).censoring_factor for rate in (0.1, 0.25, 0.5)]
    assert_allclose(solved, means, rtol=1e-3)
    X, y = population(scenario)
    # Under the worst misfit L² hangs on the last few times, and varies by 0.004 between samples of 500,000.
    tolerance = 4e-3 if cox_l2 < 0.98 else 1e-3
    assert_allclose(prediction_accuracy(y, CoxPH().fit(X, y).predict_mean(X)).l2, cox_l2, atol=tolerance)
    threshold = prediction_accuracy(y, ThresholdRegression().fit(X, y).predict_mean(X))
    assert abs(threshold.r2 - rho2) < 0.002 and threshold.l2 > 0.999


@pytest.mark.parametrize(
    ("beta", "r2", "older"),
    [(0.2, [0.0879, 0.2685, 0.4046], [0.3808, 0.2755]), (5, [0.0909, 0.3333, 0.9715], [0.5, 0.5])],
)
def test_two_groups(beta, r2, older):
    for nu, expected in zip((0.5, 1, 10), r2):
        scenario = load_scenario("two_group", beta=beta, nu=nu)
        assert_allclose(scenario.truth.rho2, expected, atol=1e-4)
    X, y = population(scenario)
    model = CoxPH().fit(X, y)
    assert_allclose(prediction_accuracy(y, model.predict_mean(X)).r2, r2[-1], atol=1e-3)
    assert_allclose([r2_sph(y, model.predict_risk(X)), r2_sh(model, X, y)], older, atol=1e-3)
