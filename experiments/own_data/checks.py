"""Whether the intervals of `simstudy accuracy` and `simstudy rule` hold the truth."""

import numpy as np
import pandas as pd

import simstudy

MODELS = {
    "cox": simstudy.CoxPH,
    "weibull": simstudy.WeibullAFT,
    "lognormal": simstudy.LogNormalAFT,
    "threshold": simstudy.ThresholdRegression,
}
NEW_SUBJECTS = 2**14
CURVE_POINTS = 50
ROUNDING = 1e-9


def accuracy_covers(sample, model):
    """The truth is the accuracy, for many new and uncensored subjects, of the model fitted to the whole sample."""
    names = sample.scenario.covariates.names
    found = simstudy.compare_models(sample.data, "time", "event", names, [model], horizon=sample.horizon)
    results = {"warned": bool(found.notes)}
    for measure, truth in _true_accuracy(sample, MODELS[model]).items():
        lower, upper = found.models[model][f"{measure}_interval"]
        results[f"{measure}_covered"] = lower <= truth <= upper
        results[f"{measure}_error"] = found.models[model][measure] - truth
        results[f"{measure}_width"] = upper - lower
    return results


def _true_accuracy(sample, kind):
    new = sample.scenario.truth.population(NEW_SUBJECTS)
    X = sample.scenario.covariates.matrix(new.columns, NEW_SUBJECTS)
    y = simstudy.survival_target(new.time, new.event)
    model = kind().fit(sample.X, sample.y)
    null = kind().fit(sample.X[:, :0], sample.y)
    accuracy = simstudy.prediction_accuracy(y, model.predict_mean(X, sample.horizon), sample.horizon)

    times = np.quantile(new.time[new.event], (np.arange(CURVE_POINTS) + 0.5) / CURVE_POINTS)
    alive = new.time[:, None] > times
    loss = np.abs(alive - model.predict_survival(X, times)).mean()
    null_loss = np.abs(alive - null.predict_survival(X[:1, :0], times)).mean()
    return {
        "r2": accuracy.r2_out_of_sample,
        "l2": accuracy.l2,
        "r2_sh": 1 - loss / null_loss,
        "r2_sph": simstudy.stare_perme_henderson(y, model.predict_risk(X, sample.horizon), sample.horizon),
    }


def rule_covers(sample, method):
    """The truths are those of the rule that is learnt from the whole sample, which is the one that users get."""
    names = sample.scenario.covariates.names
    found = simstudy.evaluate_rule(
        sample.data,
        "time",
        "event",
        "a",
        names,
        method=method,
        scale=sample.scenario.scale,
        horizon=sample.horizon,
    )
    scores = found.rule.decision_function(pd.DataFrame(sample.test_X, columns=names))
    value = sample.score_rule(scores)["value"]
    everyone = {arm: sample.score_rule(np.full(len(scores), int(arm)))["value"] for arm in found.arms}
    results = {"tailoring_helps": found.tailoring_helps, "value_covered": _holds(found.value, value)}
    for arm, name in zip(found.arms, ("control", "treated")):
        results[f"{name}_covered"] = _holds(found.everyone[arm], everyone[arm])
        results[f"gain_over_{name}_covered"] = _holds(found.gain[arm], value - everyone[arm])
    difference = 2 * everyone[found.verdict.best_arm] - sum(everyone.values())
    results["arm_difference_covered"] = _holds(found.verdict.arm_difference, difference)
    return results | {"value_error": found.value.estimate - value, "warned": bool(found.notes)}


def _holds(interval, truth):
    return interval.lower - ROUNDING <= truth <= interval.upper + ROUNDING
