"""Laws, covariates, expressions and calibration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from simstudy import InputError, TimeLaw, load_scenario
from simstudy.estimands.hazard_ratio import conditional
from simstudy.scenarios import laws
from simstudy.scenarios.expressions import Expression, parse_terms
from simstudy.scenarios.margins import Distribution
from simstudy.scenarios.quadrature import restricted_moments

BASE = {"covariates": {"x": "norm"}, "survival": {"law": "weibull", "log_hazard_ratio": "x"}}


@pytest.mark.parametrize(
    ("law", "reference"),
    [
        (laws.Weibull(1.5, 2, np.log(8)), stats.weibull_min(1.5, scale=0.5)),
        (laws.Exponential(3), stats.expon(scale=1 / 3)),
        (laws.Gompertz(0.5, 0.2), stats.gompertz(0.4, scale=2)),
        (laws.Gompertz(0.0, 0.2), stats.expon(scale=5)),
        (laws.PiecewiseExponential([0.3, 1], [2, 2, 2]), stats.expon(scale=0.5)),
        (laws.LogNormal(0.3, 0.7), stats.lognorm(0.7, scale=np.exp(0.3))),
        (laws.LogLogistic(3, 2), stats.fisk(3, scale=2)),
        (laws.InverseGaussian(2, 5), stats.invgauss(0.4, scale=5)),
    ],
)
def test_laws_agree_with_scipy(law, reference):
    times = reference.ppf([0.01, 0.3, 0.9, 0.999])
    assert_allclose(law.cumulative_hazard(times), -reference.logsf(times))
    with np.errstate(all="ignore"):
        for invert in (law.invert, lambda hazard: TimeLaw.invert(law, hazard)):
            assert_allclose(invert(-reference.logsf(times)), times)
        assert stats.kstest(law.draw(np.random.default_rng(0), 5000), reference.cdf).pvalue > 0.001
    moments = restricted_moments(law, 1, None)
    assert_allclose([moments["identity"][0], moments["square"][0]], [reference.mean(), reference.moment(2)], rtol=1e-6)


def test_piecewise_mean_by_hand_and_means_that_do_not_exist():
    mean = (1 - np.exp(-2)) / 2 + np.exp(-2) * 1 + np.exp(-2) * (1 - np.exp(-0.5)) / 0.5
    assert_allclose(restricted_moments(laws.PiecewiseExponential([1, 2], [2, 0.0, 0.5]), 1, 3)["identity"], mean)
    assert np.isinf(restricted_moments(laws.LogLogistic(1.5), 1, None)["square"])
    assert np.isinf(restricted_moments(laws.Gompertz(-1.0), 1, None)["identity"])


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("beta", {"a": 2, "b": 5, "loc": 1, "scale": 3}),
        ("truncnorm", {"a": -1, "b": 2}),
        ("poisson", {"mu": 3, "loc": 1}),
        ("randint", {"low": 1, "high": 7}),
        ("hypergeom", {"M": 20, "n": 7, "N": 12}),
        ("poisson", {"mu": 3, "loc": 0.1}),
        ("poisson", {"mu": 1e6}),
        ("skewnorm", {"a": 4}),
        ("invgauss", {"mu": 0.5, "scale": 2}),
        ("nct", {"df": 3, "nc": 2}),
        ("exponnorm", {"K": 1.5, "loc": 60, "scale": 10}),
    ],
)
def test_margins_are_scipys_quantiles(family, settings):
    u = np.random.default_rng(0).random((2, 20))
    margin = Distribution("x", {"distribution": family, **settings}, {})
    assert_allclose(margin.quantile(u), getattr(stats, family).ppf(u, **settings), rtol=1e-6)


def test_correlated_and_categorical_covariates():
    covariates = {
        "x": {"distribution": "gamma", "a": 2, "scale": 3},
        "z": "norm",
        "stage": {"levels": ["I", "II", "III"], "probabilities": [0.5, 0.3, 0.2]},
    }
    treatment = {"probability": "0.2 + 0.6 * (stage == 'III')"}
    config = {**BASE, "covariates": covariates, "correlation": [["x", "z", 0.6]], "treatment": treatment}
    sample = load_scenario({**config, "survival": {"law": "weibull"}}).sample(40_000)
    assert_allclose(sample["x"].mean(), 6, atol=0.1)
    assert_allclose(stats.spearmanr(sample["x"], sample["z"])[0], 6 / np.pi * np.arcsin(0.3), atol=0.02)
    assert_allclose(sample["stage"].value_counts(normalize=True), [0.5, 0.3, 0.2], atol=0.01)
    assert_allclose((sample["a"] > 0).groupby(sample["stage"]).mean(), [0.2, 0.2, 0.8], atol=0.02)


@pytest.mark.parametrize("name", ["nonlinear", "aft_aft", "inverse_gaussian", "two_group"])
@pytest.mark.parametrize("rate", [0.05, 0.7])
def test_censoring_is_calibrated_to_within_0_002(name, rate):
    scenario = load_scenario(name, censoring=rate)
    rng = np.random.default_rng(0)
    assert abs(np.mean([scenario.draw(100_000, [rng]).censored.mean() for _ in range(7)]) - rate) < 0.002


def test_a_censoring_sweep_keeps_covariates_and_survival_times():
    none, half = (load_scenario("cox_aft", censoring=rate).sample(500, seed=3) for rate in (0, 0.5))
    assert_array_equal(none.iloc[:, 2:], half.iloc[:, 2:])
    assert_array_equal(none["time"][half["event"]], half["time"][half["event"]])


def test_true_hazard_ratios_are_derived_only_where_they_exist():
    assert_allclose(conditional(load_scenario("weibull"))["log_hr_x1"].value, -1 / 0.52)
    assert conditional(load_scenario("lognormal")) == {}
    assert conditional(load_scenario("cox_cox")) == {}


def test_the_optimal_rule_follows_from_the_scenario():
    scenario = load_scenario("nonlinear")
    data = scenario.sample(300)
    expected = np.sign(np.sin(np.pi * data["x1"]) + np.sin(np.pi * data["x2"]) - 1)
    assert_array_equal(scenario.truth.optimal_rule(data), expected)


def test_expressions_compute_as_python_would():
    x = np.array([-1.0, 0.5, 2.0])
    value = Expression("-x**2 / 2 + (x > 0 and not x > 1) - (x < 0) + max(x, 0) + where(x == 2, pi, 0)")({"x": x})
    assert_allclose(value, [-1.5, 1.375, np.pi])
    assert [term.text for term in parse_terms(["a * x9..x10", "z"])] == ["a * x9", "a * x10", "z"]


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os').getcwd()",
        "x.real",
        "open('f')",
        "[x for x in x]",
        "lambda: 1",
        "x[0]",
        "x ^ 2",
        "(" * 500,
    ],
)
def test_expressions_cannot_run_code(text):
    with pytest.raises(InputError):
        Expression(text)


@pytest.mark.parametrize(
    ("change", "rate", "cause"),
    [
        ({"survival": {"law": "wiebull"}}, None, "Did you mean 'weibull'"),
        ({"survival": {"law": "weibull", "shap": 2}}, None, "Did you mean 'shape'"),
        ({"survival": {"law": "weibull", "scale": "xx"}}, None, "Did you mean 'x'"),
        ({"survival": {"law": "weibull", "scale": "x"}}, 0.2, "scale must be positive"),
        ({"survival": {"law": "weibull", "scale": "9**9**9"}}, 0.2, "not a finite number"),
        ({"survival": {"law": "gompertz", "shape": -2}}, 0.2, "range is 0.6065 to 1"),
        ({"covariates": {"x": "normal"}}, None, "Did you mean 'norm'"),
        ({"covariates": {"x": "gamma"}}, None, "needs a for the gamma"),
        ({"covariates": {"x": "norm", "z1..z2": "norm"}, "correlation": -0.9}, None, "positive definite"),
        ({"treatment": {"probability": "x"}}, 0.2, "leaves 0 to 1"),
        ({"censoring": {"law": "gompertz", "shape": -1, "rate": 0.5}}, 0.6, "range is 0.0000 to 0.3935"),
        ({"rho2": 0.5}, None, "must say what to adjust"),
        ({"horizn": 2}, None, "Did you mean 'horizon'"),
    ],
)
def test_bad_scenarios_are_refused_with_their_cause(change, rate, cause):
    with pytest.raises(InputError, match=cause):
        load_scenario(BASE | change, rate)
