"""Users' own methods, laws and estimators."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from studies import compute, summarise, write_study

import simstudy
from simstudy.config.request import load_study

pytestmark = pytest.mark.usefixtures("here")
EXPERIMENTS = Path(__file__).parents[2] / "experiments"
ALL = ["r2", "l2", "r2_sh", "r2_sph", "cox_snell", "log_hr"]


def test_lifelines_and_scikit_survival_estimators_score_as_our_cox_does():
    targets = ["simstudy.CoxPH", "lifelines.CoxPHFitter", "sksurv.linear_model.CoxPHSurvivalAnalysis"]
    methods = {target: {"_target_": target, "measures": ALL} for target in targets}
    results = compute(write_study(methods=methods, n=80, censoring=0.3, replicates=2))[0]
    means = results.summary().pivot(index="measure", columns="method", values="mean").drop("log_hr_x1_se")
    assert len(means) == 6
    for target in targets[1:]:
        assert_allclose(means[target], means["simstudy.CoxPH"], atol=2e-3)


def test_other_kinds_of_estimator_run():
    methods = {
        "aft": {"_target_": "lifelines.LogLogisticAFTFitter"},
        "aalen": {"_target_": "lifelines.AalenAdditiveFitter"},
        "km": {"_target_": "lifelines.KaplanMeierFitter"},
        "forest": {"_target_": "sksurv.ensemble.RandomSurvivalForest", "n_estimators": 5},
        "svm": {"_target_": "sksurv.svm.FastSurvivalSVM"},
    }
    summary = compute(write_study(methods=methods, n=100, censoring=0.3, replicates=2))[0].summary()
    first = summary.groupby("method").first()
    assert not summary["failed"].any() and first.loc["km", "mean"] == 0 and (first["mean"].drop("km") > 0.05).all()


def test_a_cox_rule_tailors_only_by_its_covariates():
    methods = {
        "limited": {
            "defaults": ["Cox"],
            "survival_basis": ["x1..x3", "a", "a * x1..x3"],
            "covariates": ["x1"],
        },
        "by hand": {"defaults": ["Cox"], "survival_basis": ["x1..x3", "a", "a * x1"]},
    }
    regret = compute(write_study(methods=methods, scenarios=["cox_cox"], n=100))[0].differences("regret")
    assert regret[["mean", "pairs"]].values.tolist() == [[0, 6]]


def test_a_new_law_is_one_function_and_is_calibrated():
    Path("laws.py").write_text("def rayleigh(t, scale):\n    return (t / scale) ** 2")
    Path("mine.yaml").write_text("defaults: [weibull]\nsurvival: {_target_: laws.rayleigh, scale: exp(x1)}")
    mine, weibull = (
        simstudy.load_scenario("mine.yaml", 0.3),
        simstudy.load_scenario("weibull", 0.3, sigma=0.5),
    )
    assert_allclose([mine.truth.rho2, mine.censoring_factor], [weibull.truth.rho2, weibull.censoring_factor])
    sample = mine.sample(5000)
    assert_allclose(sample["event"].mean(), 0.7, atol=0.02)


def test_a_users_file_may_inherit_the_built_in_of_its_own_name():
    Path("weibull.yaml").write_text("defaults: [weibull]\nparameters: {sigma: 0.1}")
    assert simstudy.load_scenario("weibull").parameters == {"sigma": 0.1}
    built_in = compute("li_cox", n=20, censoring=0, replicates=1, large_sample=[])[0]
    assert built_in.study["scenarios"]["weibull"]["parameters"] == {"sigma": 0.52}


def test_a_local_function_runs_in_workers_and_its_closure_counts():
    def scaled(factor):
        return lambda sample: {"size": factor * sample.n}

    study = {"scenarios": ["weibull"], "n": 20, "replicates": 3}
    for factor, jobs in ((1, 2), (5, 1)):
        results = simstudy.run({**study, "methods": {"mine": scaled(factor)}}, n_jobs=jobs)
        assert results.summary()["mean"].tolist() == [20 * factor]


def test_replay_gives_the_stored_replicate_and_its_data():
    compute(study := write_study(n=[30, 40]))
    data, results = simstudy.replay(study, replicate=4, n=40)
    assert len(data) == 40 and (results["value"] == results["stored"]).all()
    assert results["value"][0] == np.mean(data["time"])


STUDIES = [path for path in sorted(EXPERIMENTS.glob("*/*.yaml")) if "aims:" in path.read_text()]


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_experiments_run(path):
    last = list(load_study(path, {}).study.scenarios)[-1]
    summary = compute(path, scenarios=last, replicates=1, n=150, large_sample=[])[0].summary()
    assert summary["mean"].notna().all() and not summary["failed"].any()


def test_a_subclass_of_a_built_in_model_is_fitted_by_its_own_fit_and_spoils_nothing(here):
    class Doubled(simstudy.CoxPH):
        def fit(self, X, y):
            X *= 2
            y["time"] *= 3
            return super().fit(X, y)

    methods = {"Doubled": Doubled(), "Plain": simstudy.CoxPH()}
    study = {"scenarios": ["weibull"], "methods": methods, "n": 50, "replicates": 3}
    means = summarise(study, "log_hr_x1")["mean"]
    assert means["Plain"] == pytest.approx(2 * means["Doubled"])


def test_a_model_refuses_the_negative_times_of_a_faulty_law():
    source = """
    from dataclasses import dataclass
    from simstudy import TimeLaw

    @dataclass
    class Faulty(TimeLaw):
        def cumulative_hazard(self, t):
            return t

        def draw(self, rng, n):
            return rng.normal(size=n)
    """
    scenario = {"treatment": {"probability": 0.5}, "survival": {"_target_": "plugin.Faulty"}}
    methods = {"Cox": {"_target_": "simstudy.CoxPH", "measures": ["log_hr"]}}
    results = compute(write_study(source, scenarios={"faulty": scenario}, methods=methods, replicates=1))[0]
    (reason,) = results.problems()["reason"]
    assert "time has negative values" in reason
