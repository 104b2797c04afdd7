"""Performance measures against the formulas of Morris, White and Crowther (2019), and their errors by simulation."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from studies import compute, summarise, verdicts, write_study

import simstudy

pytestmark = pytest.mark.usefixtures("here")


def estimates(seed, count=400):
    rng = np.random.default_rng(seed)
    return rng.normal(1.2, 0.5, count), rng.uniform(0.4, 0.7, count)


def test_the_formulas():
    x, se = estimates(0)
    found = simstudy.performance(x, se, 1)
    sd, model_se = x.std(ddof=1), np.sqrt(np.mean(se**2))
    covered = np.mean(np.abs(x - 1) < 1.959964 * se)
    expected = {
        "bias": [x.mean() - 1, sd / 20],
        "sd": [sd, sd / np.sqrt(2 * 399)],
        "model_se": [model_se, np.std(se**2, ddof=1) / 20 / (2 * model_se)],
        "coverage": [covered, np.sqrt(covered * (1 - covered)) / 20],
    }
    assert_allclose(found.loc[list(expected), ["estimate", "mcse"]], list(expected.values()))
    assert found.loc["se_error", "estimate"] == pytest.approx(100 * (model_se / sd - 1))


def test_each_monte_carlo_error_is_the_spread_over_repeated_studies():
    tables = np.array([simstudy.performance(*estimates(seed), 1)[["estimate", "mcse"]] for seed in range(300)])
    assert_allclose(tables[:, :, 1].mean(axis=0), tables[:, :, 0].std(axis=0), rtol=0.15)


def test_a_valid_unadjusted_analysis_covers_its_own_estimand():
    scenario = {"covariates": {"x": "norm"}, "treatment": {"probability": 0.5}}
    scenario["survival"] = {"law": "exponential", "log_hazard_ratio": "1.5 * x - 0.7 * treated"}
    cox = {"defaults": ["CoxPH"], "measures": ["log_hr"]}
    methods = {"adjusted": cox, "unadjusted": cox | {"terms": ["treated"]}}
    found = summarise({"scenarios": {"s": scenario}, "methods": methods, "n": 1000}, "log_hr_treated", replicates=400)
    assert_allclose(found["coverage"], 0.95, atol=0.035)
    assert found["estimand"].str.split().str[0].tolist() == ["conditional", "marginal"]


def test_an_event_never_seen_is_not_taken_to_be_impossible():
    claims = {"rare": {"statement": "…", "measure": "hit", "below": 0.001}}
    study = write_study("def mean(sample):\n    return {'hit': 0}", claims=claims, replicates=50)
    claim = verdicts(compute(study)[0]).iloc[0]
    assert claim["verdict"] == "inconclusive" and claim["upper"] == pytest.approx(1 - 0.025 ** (1 / 50))
    assert summarise(study, "hit", target_mcse=0.005, replicates=1000)["replicates"].item() > 100


def test_missing_errors_are_counted_and_one_sided_intervals_count():
    source = """
        def few(sample):
            return {'x': 0.5, 'x_se': 1 if sample.replicate < 12 else float('nan')}
        def open_ended(sample):
            return {'x': 0.5, 'x_lower': 0.1 if sample.replicate < 4 else -1, 'x_upper': float('inf')}
    """
    claims = {"c": {"statement": "…", "measure": "x", "statistic": "coverage", "of": {"method": "few"}, "above": 0.5}}
    scenarios = {"s": {"defaults": ["weibull"], "truth": {"x": 0}}}
    study = write_study(source, ["few", "open_ended"], scenarios=scenarios, claims=claims, replicates=20)
    assert summarise(study, "x")[["coverage", "intervals"]].values.tolist() == [[1, 12], [0.8, 20]]
    assert verdicts(compute(study)[0])["verdict"][0] == "inconclusive"
