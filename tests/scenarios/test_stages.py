"""Each scenario key against a closed form, and random combinations against large samples."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from scipy import special, stats
from studies import compute, summarise

from simstudy import InputError, load_scenario

pytestmark = pytest.mark.usefixtures("here")
TRIAL = {"treatment": {"probability": 0.5}, "survival": {"law": "exponential", "rate": 0.5}}
TIMES = np.array([0.3, 1, 2.5])
N = 100_000
FRAILTY = {"z": {"distribution": "gamma", "a": 2, "scale": 0.5, "hidden": True}}


def survival(**keys):
    return {"survival": TRIAL["survival"] | keys}


def assert_survival(scenario, expected, arm=1, atol=1e-3):
    assert_allclose(scenario.truth.survival(TIMES, arm), expected, atol=atol)
    time = scenario.sample(N).query(f"a == {2 * arm - 1}")["time"].to_numpy()
    assert_allclose((time[:, None] > TIMES).mean(axis=0), expected, atol=0.008)


def test_a_frailty_is_averaged_over_and_reaches_no_method():
    scenario = load_scenario(TRIAL | {"covariates": FRAILTY} | survival(log_hazard_ratio="log(z)"))
    assert_survival(scenario, (1 + 0.25 * TIMES) ** -2)
    assert list(scenario.sample(5)) == ["time", "event", "a"]
    assert load_scenario(scenario.config, horizon=5).truth.rho2 == pytest.approx(0, abs=1e-9)


def test_the_optimal_rule_cannot_see_what_is_hidden():
    covariates = {"x": "norm", "u": {"distribution": "norm", "hidden": True}}
    scenario = load_scenario(TRIAL | {"covariates": covariates} | survival(log_hazard_ratio="a * (x + 3 * u)"))
    test = scenario.truth.test_set
    assert_allclose(test.optimal_value, -np.euler_gamma - np.log(0.5) + np.sqrt(2 / np.pi), atol=0.01)


@pytest.mark.parametrize(
    ("effect", "hazard"),
    [
        ("log(0.5) * treated * (t > 0.8)", 0.5 * TIMES - 0.25 * np.maximum(TIMES - 0.8, 0)),
        ("-0.4 * treated * t", 0.5 * -np.expm1(-0.4 * TIMES) / 0.4),
        ("0.5 * treated * log(t)", 0.5 * TIMES**1.5 / 1.5),
    ],
)
def test_effects_that_change_with_time(effect, hazard):
    scenario = load_scenario(TRIAL | survival(log_hazard_ratio=effect) | {"horizon": 3})
    assert_survival(scenario, np.exp(-hazard), atol=1e-4)
    assert_survival(scenario, np.exp(-0.5 * TIMES), arm=0, atol=1e-6)


def test_a_cured_fraction_and_uniform_censoring():
    assert_survival(load_scenario(TRIAL | survival(cured=0.2) | {"horizon": 3}), 0.2 + 0.8 * np.exp(-0.5 * TIMES))
    scenario = load_scenario(TRIAL | survival(cured=0.2) | {"censoring": {"law": "uniform", "low": 0, "high": 4}})
    censored = 0.2 + 0.8 * -np.expm1(-2) / 2
    assert_allclose([scenario.censoring_rate, 1 - scenario.sample(N)["event"].mean()], censored, atol=0.004)


def test_competing_risks():
    scenario = load_scenario(TRIAL | {"competing": {"death": {"law": "exponential", "rate": 1.5}}, "horizon": 1})
    failed = -np.expm1(-2)
    assert_allclose(scenario.truth.incidence(1, 0), failed / 4, atol=1e-4)
    sample = scenario.sample(N)
    assert_allclose(np.bincount(sample["cause"]) / N, [1 - failed, failed / 4, 3 * failed / 4], atol=0.005)
    assert (sample["event"] == (sample["cause"] == 1)).all()


def test_blocks_of_unequal_arms_and_methods_that_name_their_pair():
    treatment = {"arms": ["placebo", "low", "high"], "ratio": [2, 1, 1], "block": 4}
    config = {"treatment": treatment} | survival(log_hazard_ratio="-0.3 * (arm == 'low') - 0.8 * (arm == 'high')")
    blocks = load_scenario(config).sample(400)["arm"].to_numpy(str).reshape(-1, 4)
    assert (np.sort(blocks) == ["high", "low", "placebo", "placebo"]).all() and len(np.unique(blocks, axis=0)) == 12

    cox = {"defaults": ["CoxPH"], "arms": ["low", "high"], "measures": ["log_hr"]}
    study = {"scenarios": {"s": config}, "methods": {"Cox": cox}, "n": 2000, "replicates": 20}
    row = summarise(study, "log_hr_treated").iloc[0]
    assert row["truth"] == pytest.approx(-0.5) and abs(row["bias"]) < 4 * row["mcse"]
    for method in ("LogRank", "DRO"):
        with pytest.raises(InputError, match="has 3"):
            compute(study, methods=method)


def test_clusters_share_their_covariates_and_arm():
    covariates = {"x": "norm", "z": {"distribution": "norm", "per": "cluster"}}
    config = TRIAL | {"clusters": {"size": 20}, "covariates": covariates, "treatment": {"per": "cluster", "block": 2}}
    sample = load_scenario(config).sample(20_000)
    assert (sample.groupby("cluster")[["x", "z", "a"]].nunique() == [20, 1, 1]).all(axis=None)
    assert sample["a"].sum() == 0 and stats.kstest(sample["z"].unique(), "norm").pvalue > 0.001


def test_accrual_with_a_ramp_and_an_analysis_at_a_date():
    sample = load_scenario(TRIAL | {"accrual": {"duration": 6, "ramp": 4}, "analysis": {"time": 5}}).sample(N)
    assert_allclose([len(sample) / N, (sample["entry"] < 2).sum() / N], [3 / 4, 1 / 8], atol=0.005)
    assert_allclose((sample["entry"] + sample["time"])[~sample["event"]], 5)


def test_an_analysis_at_a_number_of_events():
    study = {"scenarios": {"s": TRIAL | {"analysis": {"events": "0.75 * n"}}}, "methods": ["LogRank"], "n": 100}
    row = summarise(study, "reject", replicates=2000).iloc[0]
    assert row["events"] == 75
    assert row["duration"] == pytest.approx(2 * (special.digamma(101) - special.digamma(26)), abs=0.03)
    problems = compute(study, replicates=10, **{"scenario.survival.cured": 0.6})[0].problems()
    assert (
        problems[["status", "count"]].values.tolist() == [["flagged", 10]] and "never reached" in problems["reason"][0]
    )


def test_a_generator_has_extra_columns_declared_truths_and_resumes():
    Path("mine.py").write_text(
        "import pandas as pd\n"
        "def generate(n, rng, rate):\n"
        "    start = rng.random(n)\n"
        "    return pd.DataFrame({'start': start, 'time': start + rng.exponential(1 / rate, n), 'event': True})\n"
        "def wait(sample):\n"
        "    return {'wait': (sample.data['time'] - sample.data['start']).mean()}\n"
    )
    scenario = {"generator": {"_target_": "mine.generate"}, "parameters": {"rate": 4}, "truth": {"wait": "1 / rate"}}
    study = {"scenarios": {"s": scenario}, "methods": {"Wait": {"_target_": "mine.wait"}}, "replicates": 30}
    row = summarise(study, "wait").iloc[0]
    assert row["truth"] == 0.25 and abs(row["bias"]) < 4 * row["mcse"] and compute(study, replicates=35)[1] == 5
    with pytest.raises(InputError, match="generator"):
        compute(study, censoring=0.3)


@pytest.mark.parametrize("keys", [{"covariates": FRAILTY}, {"covariates": {"x": "norm"}} | survival(cured=0.2)])
def test_a_scenario_file_that_suits_no_rule_is_shown_with_its_curves(cli, keys):
    Path("mine.yaml").write_text(yaml.safe_dump(TRIAL | keys | {"analysis": {"time": 3}}))
    assert "CoxPH" in cli("show", "mine.yaml").out and Path("mine-curves.png").exists()


def random_scenario(rng):
    def maybe(value, otherwise=None):
        return value if rng.random() < 0.5 else otherwise

    clusters = maybe({"size": 2})
    frailty = FRAILTY["z"] | ({"per": "cluster"} if clusters else {})
    effect = "-0.5 * treated" + maybe(" * (t > 0.5)", maybe(" * exp(-t)", "")) + maybe(" + 0.5 * x", "")
    law = maybe({"law": "weibull", "shape": rng.uniform(0.7, 2)}, {"law": "gompertz", "shape": 0.3})
    config = {
        "clusters": clusters,
        "covariates": {"x": "norm", "z": frailty},
        "treatment": maybe({"block": 4}, {"ratio": [1, 2]}),
        "survival": law | {"log_hazard_ratio": effect + maybe(" + log(z)", "")} | maybe({"cured": 0.2}, {}),
        "competing": maybe({"death": {"law": "weibull", "shape": 2, "scale": 3}}),
        "censoring": maybe({"law": "uniform", "low": 0, "high": 8}, {"law": "exponential", "rate": 0.2}),
        "accrual": maybe({"duration": 2, "ramp": 1}),
        "analysis": maybe({"time": 8}),
        "horizon": maybe(3),
    }
    return {key: value for key, value in config.items() if value is not None}


@pytest.mark.parametrize("seed", range(8))
def test_the_truth_of_a_random_combination_is_found_in_a_large_sample(seed):
    methods = {name: {"defaults": [name], "horizon": 1.2} for name in ("RMST", "Milestone", "CumulativeIncidence")}
    study = {"scenarios": {"s": random_scenario(np.random.default_rng(seed))}, "methods": methods}
    summary = compute(study, n=40_000, replicates=1, censoring=0.4)[0].summary().dropna(subset="truth")
    assert len(summary) == 3 and (summary["bias"].abs() < 4 * summary["model_se"]).all()
    assert_allclose(summary["achieved_censoring"], 0.4, atol=0.012)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (survival(cured=0.2), "never fail"),
        (survival(rate=-1), "rate must"),
        ({"survival": {"law": "piecewise_exponential", "breaks": [1], "rates": [1, -1]}}, "negative rate"),
        ({"resample": {"file": "nowhere.csv", "columns": ["age"]}}, "nowhere.csv"),
        ({"treatment": {"per": "cluster"}}, "clusters"),
        ({"treatment": {"ratio": [2, 1], "block": 4}}, "block"),
        ({"analysis": {"events": 500}}, "500 events"),
        ({"generator": {"_target_": "math.sqrt"}}, "generator"),
        ({"covariates": {"g": {"levels": ["1", "2"]}}} | survival(log_hazard_ratio="g == 2"), "level"),
    ],
)
def test_impossible_scenarios_are_refused_before_anything_is_written(change, cause):
    with pytest.raises(InputError, match=cause):
        compute({"scenarios": {"s": TRIAL | change}, "methods": ["LogRank"]})
    assert not list(Path().iterdir())


def test_a_law_without_a_formula_for_its_inverse_takes_an_effect_that_changes_with_time():
    def sample(log_hazard_ratio):
        law = {"law": "inverse_gaussian", "mean": "exp(x)", "log_hazard_ratio": log_hazard_ratio}
        return load_scenario({"covariates": {"x": "uniform"}, "survival": law}).sample(20)["time"]

    assert_allclose(sample("0.5 + 0 * t"), sample(0.5), rtol=1e-5)
