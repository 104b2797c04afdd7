"""Every lifelines and scikit-survival estimator, bare and wrapped, ranks and predicts in the right direction."""

import inspect

import lifelines
import pytest
from lifelines.fitters import RegressionFitter
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sksurv import ensemble, linear_model, svm, tree
from studies import compute, summarise

pytestmark = pytest.mark.usefixtures("here")
SCENARIO = {
    "covariates": {"x": "norm", "site": {"distribution": "bernoulli", "p": 0.5}},
    "survival": {"law": "weibull", "shape": 2, "scale": 20, "log_hazard_ratio": "1.5 * x + site"},
    "censoring": {"law": "exponential", "rate": 0.01},
    "horizon": 40,
}
STUDY = {"scenarios": {"s": SCENARIO}, "n": 100, "replicates": 1}
SETTINGS = {
    "PiecewiseExponentialRegressionFitter": {"breakpoints": [10, 20]},
    "CRCSplineFitter": {"n_baseline_knots": 3},
    "HingeLossSurvivalSVM": {"pairs": "nearest"},
    "RandomSurvivalForest": {"n_estimators": 5},
    "ExtraSurvivalTrees": {"n_estimators": 5},
    "GradientBoostingSurvivalAnalysis": {"n_estimators": 20},
}


def estimators(module):
    return {name: kind for name, kind in vars(module).items() if inspect.isclass(kind) and hasattr(kind, "fit")}


LIFELINES = {name: kind for name, kind in estimators(lifelines).items() if issubclass(kind, RegressionFitter)}
del LIFELINES["CoxTimeVaryingFitter"]  # whose data are intervals
SKSURV = {name: kind for module in (ensemble, linear_model, svm, tree) for name, kind in estimators(module).items()}


def concordance(methods):
    results = compute(STUDY | {"methods": methods})[0]
    assert not results.summary()["failed"].any(), results.problems()["reason"].tolist()
    return results.summary().query("measure == 'c_index'")["mean"]


@pytest.mark.parametrize("name", LIFELINES)
def test_lifelines(name):
    assert concordance({name: {"_target_": f"lifelines.{name}", **SETTINGS.get(name, {})}}).item() > 0.7


@pytest.mark.parametrize("name", SKSURV)
def test_scikit_survival(name):
    bare = SKSURV[name](**SETTINGS.get(name, {}))
    methods = {"bare": bare, "wrapped": GridSearchCV(make_pipeline(StandardScaler(), bare), {}, cv=2)}
    found = concordance(methods)
    assert len(found) == 2 and (found > 0.6).all()


def test_a_pipeline_in_a_file_and_a_forest_without_curves():
    steps = [{"_target_": "sklearn.preprocessing.StandardScaler"}, {"_target_": "sksurv.linear_model.IPCRidge"}]
    methods = {
        "pipeline": {"_target_": "sklearn.pipeline.Pipeline", "steps": [["scale", steps[0]], ["ridge", steps[1]]]},
        "small": {"_target_": "sksurv.ensemble.RandomSurvivalForest", "n_estimators": 5, "low_memory": True},
    }
    assert (concordance(methods) > 0.65).all()


def test_stratified_curves_belong_to_their_own_patients():
    methods = {"plain": "CoxPH", "stratified": {"_target_": "lifelines.CoxPHFitter", "strata": ["site"]}}
    r2 = summarise(STUDY | {"methods": methods}, "r2", n=300)["mean"]
    assert r2["stratified"] == pytest.approx(r2["plain"], abs=0.02) and r2["plain"] > 0.4


def test_on_fresh_data_the_true_model_beats_a_forest():
    methods = {"Cox": "CoxPH", "Forest": {"_target_": "sksurv.ensemble.RandomSurvivalForest", "n_estimators": 10}}
    study = STUDY | {"methods": methods, "replicates": 3}
    fresh = summarise(study, "r2")["mean"]
    in_sample = summarise(study, "r2", **{"method.scoring": "in_sample"})["mean"]
    assert fresh["Cox"] > fresh["Forest"] and in_sample["Cox"] < in_sample["Forest"]
