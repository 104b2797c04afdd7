"""Single features through the public Python interface, beside the baseline, on one thread."""

import time
import warnings

import baseline
import numpy as np
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

import simstudy
from simstudy.rules.trial import assign_folds

SEEDS = range(100, 105)


def compare(make, theirs, ours, agree):
    """The mean over fresh samples of each side's best of three times. Their answers must agree."""
    seconds = np.zeros(2)
    for seed in SEEDS:
        data, answers = make(seed), []
        for side, function in enumerate((theirs, ours)):
            times = []
            for _ in range(3):
                start = time.perf_counter()
                answer = function(*data)
                times.append(time.perf_counter() - start)
            seconds[side] += min(times) / len(SEEDS)
            answers.append(answer)
        agree(*answers)
    return seconds


def close(tolerance):
    return lambda theirs, ours: assert_allclose(ours, theirs, atol=tolerance)


def lognormal(n):
    scenario = simstudy.load_scenario("lognormal", censoring=0.25)

    def make(seed):
        data = scenario.sample(n, seed)
        return data[["x1"]].to_numpy(), data["time"].to_numpy(), data["event"].to_numpy()

    return make


def trial(n):
    scenario = simstudy.load_scenario("aft_cox")

    def make(seed):
        data = scenario.sample(n, seed).sort_values(["time", "x1"])
        X, a = data.iloc[:, 3:].to_numpy().copy(), data["a"].to_numpy(float)
        terms = np.column_stack([X[:, :20], a, X[:, :20] * a[:, None]])
        return X, a, terms, data["time"].to_numpy(), data["event"].to_numpy()

    return make


def accuracy_of(Model):
    def ours(X, time, event):
        y = simstudy.survival_target(time, event)
        return simstudy.prediction_accuracy(y, Model().fit(X, y).predict_mean(X, time.max()), np.inf)[:2]

    return ours


def cox_rows():
    def theirs(X, time, event):
        return baseline.r2_l2(time, event, baseline.cox_mean(X @ baseline.lifelines_cox(X, time, event), time, event))

    for n in (100, 5000):
        times = compare(lognormal(n), theirs, accuracy_of(simstudy.CoxPH), close(1e-4))
        yield f"Cox fit, mean and R²/L², n = {n:,} (lifelines)", *times
    times = compare(
        lambda seed: trial(400)(seed)[2:],
        baseline.sksurv_cox,
        lambda X, *y: simstudy.CoxPH().fit(X, simstudy.survival_target(*y)).coef_,
        close(1e-6),
    )
    yield "Cox fit with 41 terms, n = 400 (scikit-survival)", *times
    for n in (100, 5000):
        times = compare(
            lognormal(n),
            lambda X, *y: baseline.r2_l2(*y, baseline.threshold(X, *y)[0]),
            accuracy_of(simstudy.ThresholdRegression),
            close(1e-3),
        )
        yield f"Threshold fit, mean and R²/L², n = {n:,} (scipy)", *times


def rule_rows():
    """With no censoring the outcome is log time, so the baseline only tunes its SVC. Ours is the whole `fit`."""
    for kernel in ("linear", "gaussian"):

        def theirs(X, a, terms, time, event, kernel=kernel):
            K, costs, _ = baseline.kernel_matrix((X - X.mean(axis=0)) / X.std(axis=0), kernel)
            dual, intercept = baseline.tuned_svc(K, costs, a * np.log(time), assign_folds(len(a), 5, 0))
            return lambda: K @ dual + intercept

        def ours(X, a, terms, time, event, kernel=kernel):
            rule = simstudy.OutcomeWeightedRule(np.inf, kernel, "inverse_weighted", baseline=False, standardise=False)
            rule.fit(X, simstudy.survival_target(time, time > 0), a, 0.5, censoring_basis=a)
            return lambda: rule.decision_function(X)

        for n in (100, 400, 2000):
            gaps = []
            times = compare(trial(n), theirs, ours, lambda f, g, gaps=gaps: gaps.append(np.abs(f() - g()).max()))
            assert np.median(gaps) < 0.02, gaps  # the median, since a near-tie can change the chosen cost
            yield f"Cross-validated {kernel} rule, n = {n:,} (SVC)", *times


def measure_rows():
    def make(seed):
        X, time, event = lognormal(5000)(seed)
        y = simstudy.survival_target(time, event)
        model = simstudy.CoxPH().fit(X, y)
        return (model.predict_risk(X), time, event), (model, X, y)

    times = compare(
        make, lambda a, _: baseline.r2_sh(*a), lambda _, b: simstudy.schemper_henderson(*b, np.inf), close(1e-8)
    )
    yield "R²_SH, n = 5,000 (definition in numpy)", *times
    times = compare(
        make,
        lambda a, _: baseline.r2_sph(*a),
        lambda a, b: simstudy.stare_perme_henderson(b[2], a[0], np.inf),
        close(1e-10),
    )
    yield "R²_SPH, n = 5,000 (definition in numpy)", *times


def rows():
    warnings.simplefilter("ignore")
    simstudy.CoxPH().fit([0, 1, 0], simstudy.survival_target([1, 2, 3], [1, 1, 1]))  # loads every BLAS
    with threadpool_limits(1):
        yield from cox_rows()
        yield from rule_rows()
        yield from measure_rows()
