"""Tests and estimates for two arms, against R (survival, simtrial and survRM2), lifelines and scipy."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from studies import compute, summarise

import simstudy
from simstudy import InputError, logrank_test, maxcombo_test, survival_target

pytestmark = pytest.mark.usefixtures("here")
TESTS = {
    "LogRank": "LogRank",
    "Stratified": {"defaults": ["LogRank"], "strata": ["site"]},
    "OneSided": {"defaults": ["LogRank"], "alternative": "benefit"},
    "Late": "FlemingHarrington",
    "Modest": {"defaults": ["ModestlyWeighted"], "t_star": 0.5},
    "MaxCombo": "MaxCombo",
    "OneSidedMax": {"defaults": ["MaxCombo"], "alternative": "benefit"},
    "RMST": {"defaults": ["RMST"], "horizon": 1},
    "Milestone": {"defaults": ["Milestone"], "horizon": 1},
    "Incidence": {"defaults": ["CumulativeIncidence"], "horizon": 1},
}
NO_EFFECT = {
    "covariates": {"site": {"levels": ["A", "B", "C"]}},
    "treatment": {"probability": 0.5},
    "survival": {"law": "exponential", "log_hazard_ratio": "0.5 * (site == 'A')"},
    "censoring": {"law": "uniform", "low": 0, "high": 4},
}


def test_weighted_log_rank_tests(two_arms):
    y, arm, r = two_arms.y, two_arms.arm, two_arms.r
    weights = {"logrank": {}, "fh_0_1": {"gamma": 1}, "fh_1_0": {"rho": 1}, "fh_1_1": {"rho": 1, "gamma": 1}}
    for name, settings in (weights | {"modestly_weighted": {"t_star": r["t_star"]}}).items():
        assert_allclose(logrank_test(y, arm, **settings).z, r[f"z_{name}"], atol=1e-6)
    assert_allclose(logrank_test(y, arm, strata=two_arms.strata).z ** 2, r["chisq_stratified_logrank"], atol=1e-6)
    assert_allclose(logrank_test(y, arm).p_value, 2 * stats.norm.sf(r["z_logrank"]), atol=1e-6)
    assert_allclose(logrank_test(y, 1 - arm, alternative="benefit").p_value, stats.norm.cdf(r["z_logrank"]), atol=1e-6)
    assert_allclose(maxcombo_test(y, arm, alternative="benefit").p_value, r["maxcombo_one_sided_p"], atol=2e-5)


def test_differences(two_arms):
    r = two_arms.r
    for function, values, errors in (
        (simstudy.rmst_difference, r["rmst"], r["rmst_se"]),
        (simstudy.survival_difference, r["survival_at_horizon"], r["survival_se"]),
    ):
        found = function(two_arms.y, two_arms.arm, r["horizon"])
        assert_allclose([*found.arms, *found.arm_errors], [*values, *errors], atol=1e-6)
        assert_allclose([found.value, found.se], [values[1] - values[0], np.hypot(*errors)], atol=1e-6)


def test_hazard_ratios(two_arms):
    X, y, r = two_arms.arm[:, None], two_arms.y, two_arms.r
    models = {
        "exponential": simstudy.ExponentialAFT().fit(X, y),
        "weibull": simstudy.WeibullAFT().fit(X, y),
        "stratified_cox": simstudy.CoxPH().fit(X, y, strata=two_arms.strata),
    }
    for name, model in models.items():
        assert_allclose(np.ravel(model.log_hazard_ratios()), [r[name]["log_hr"], r[name]["se"]], atol=1e-6)


def test_competing_risks():
    from sksurv.datasets import load_bmt

    r = json.loads((Path(__file__).parents[1] / "r_two_arm_values.json").read_text())["bmt"]
    X, y = load_bmt()
    arm = X["dis"].astype(int).to_numpy()
    found = simstudy.incidence_difference(y["ftime"], y["status"], arm, r["horizon"])
    assert_allclose([*found.arms, *found.arm_errors], [*r["incidence_cause_1"], *r["incidence_se"]], atol=1e-6)
    cox = simstudy.CoxPH().fit(arm[:, None], survival_target(y["ftime"], y["status"] == 1))
    assert_allclose(np.ravel(cox.log_hazard_ratios()), list(r["cause_specific_cox"].values()), atol=1e-6)


@pytest.mark.parametrize("strata", [None, "site"])
def test_cluster_robust_errors_are_those_of_lifelines(strata):
    from lifelines import CoxPHFitter

    covariates = {"x": "norm", "site": {"levels": [1, 2]}, "u": {"distribution": "norm", "per": "cluster"}}
    scenario = NO_EFFECT | {"clusters": {"size": 8}, "covariates": covariates}
    scenario |= {"survival": {"law": "weibull", "log_hazard_ratio": "u + x"}}
    data = simstudy.load_scenario(scenario).sample(240).drop(columns=["u"] if strata else ["u", "site"])
    theirs = CoxPHFitter().fit(
        data, "time", "event", strata=strata, cluster_col="cluster", fit_options={"precision": 1e-12}
    )
    y = survival_target(data["time"], data["event"])
    ours = simstudy.CoxPH().fit(data[["a", "x"]], y, strata=data[strata] if strata else None, cluster=data["cluster"])
    assert_allclose(ours.log_hazard_ratios(), [theirs.params_, theirs.standard_errors_], rtol=1e-4)


@pytest.mark.parametrize("ties", [False, True])
def test_each_test_keeps_its_size(ties):
    steps = np.arange(1, 9) / 4
    tied = {"law": "tabulated", "times": np.repeat(steps, 2).tolist()}
    tied["survival"] = np.exp(-np.column_stack([steps - 0.25, steps])).ravel().tolist()
    scenario = NO_EFFECT | ({"survival": tied} if ties else {})
    assert simstudy.load_scenario(scenario).sample(300)["time"].duplicated().any() == ties
    study = {"scenarios": {"null": scenario}, "methods": TESTS, "n": 300, "replicates": 4000}
    size = summarise(study, "reject")
    assert len(size) == len(TESTS) and not size["failed"].any()
    assert_allclose(size["mean"], 0.05, atol=3.5 * np.sqrt(0.05 * 0.95 / 4000))


def test_alpha_recomputes_nothing_and_power_has_a_binomial_interval():
    study = {"scenarios": {"null": NO_EFFECT}, "methods": ["LogRank"], "n": 40, "replicates": 60}
    p = compute(study)[0].replicates.query("measure == 'p_value'")["value"]
    results, computed = compute(study, alpha=0.3)
    row = results.summary().query("measure == 'reject'").iloc[0]
    exact = stats.binomtest(int((p <= 0.3).sum()), 60)
    assert computed == 0
    assert_allclose(row[["mean", "lower", "upper"]].astype(float), [exact.statistic, *exact.proportion_ci()])


@pytest.mark.parametrize(
    ("change", "n", "methods", "reason"),
    [
        ({"survival": {"law": "exponential", "log_hazard_ratio": "-50 * treated"}}, 60, TESTS, "no events"),
        ({"horizon": 0.5}, 60, ["RMST", "Milestone", "Incidence"], "follow-up"),
        ({"treatment": {"probability": "0.5 * (site != 'A')"}}, 60, ["Stratified"], "one arm"),
        ({}, 2, TESTS, ""),
    ],
)
def test_degenerate_trials_are_flagged_or_failed(change, n, methods, reason):
    study = {"scenarios": {"s": NO_EFFECT | change}, "methods": {m: TESTS[m] for m in methods}, "n": n}
    fits = compute(study, replicates=20)[0].replicates
    assert (fits["status"] != "ok").all() and fits["reason"].str.contains(f".{reason}|{reason}.").all()
    assert fits.query("status == 'failed'")["value"].isna().all()


def test_the_library_refuses_what_a_study_records_as_failed():
    with pytest.raises(InputError, match="follow-up"):
        simstudy.rmst_difference(survival_target([1, 2, 3, 4], [1, 0, 1, 0]), [0, 0, 1, 1], horizon=10)
