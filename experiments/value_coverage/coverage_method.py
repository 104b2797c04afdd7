"""Whether the interval of `simstudy rule` holds the true value."""

import numpy as np

import simstudy


def interval_covers(sample, method):
    """The estimand is the mean value of the rules trained without each fold. `final` is the reported rule."""
    covariates = sample.scenario.covariates.names
    result = simstudy.evaluate_rule(
        sample.data,
        "time",
        "event",
        "a",
        covariates,
        method=method,
        scale=sample.scenario.scale,
        horizon=sample.horizon,
    )
    values = [
        sample.score_rule(r.decision_function(sample.test_X))["value"]
        for r in (result.rule, *result.cross_fit.rules)
    ]
    final, truth = values[0], np.mean(values[1:])
    estimate, lower, upper = result.value
    return {
        "covered": lower <= truth <= upper,
        "covered_final": lower <= final <= upper,
        "error": estimate - truth,
    }
