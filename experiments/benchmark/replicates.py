"""One replicate of any of the papers' studies on the baseline. simstudy supplies the data and the truth."""

from functools import cache

import baseline
import numpy as np
from sklearn.metrics.pairwise import rbf_kernel

from simstudy.rules.trial import assign_folds, canonical_order
from simstudy.scenarios.terms import terms_of


def accuracy_replicate(sample, methods, fitter):
    ((label, config),) = methods.items()
    X, time, event = sample.X, sample.time, sample.event
    if config["_target_"].endswith("ThresholdRegression"):
        mean, residuals = baseline.threshold(X, time, event)
    else:
        eta = X @ baseline.cox(fitter, X, time, event)
        risk, hazard = baseline.breslow(eta, time, event)
        mean, residuals = (
            baseline.cox_mean(eta, time, event),
            risk * hazard[np.unique(time, return_inverse=True)[1]],
        )
    values = dict(zip(("r2", "l2"), baseline.r2_l2(time, event, mean)))
    if "r2_sh" in config["measures"]:
        values = {
            "r2": values["r2"],
            "r2_sh": baseline.r2_sh(eta, time, event),
            "r2_sph": baseline.r2_sph(eta, time, event),
        }
    else:
        values["misfit"] = baseline.misfit(residuals, event)
    return {label: values}


@cache
def _arm_difference(scenario, basis):
    terms, X = terms_of(scenario, basis), scenario.truth.test_set.X
    return terms(X, -np.ones(len(X))) - terms(X, np.ones(len(X)))


def rule_replicate(sample, methods, fitter):
    order = canonical_order(sample.time, sample.event, sample.X)
    X, a, time, event = sample.X[order], sample.treatment[order], sample.time[order], sample.event[order]
    censored, folds = ~event & (time < sample.horizon), assign_folds(sample.n, 5, sample.seed)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    Z = (X - centre) / spread

    @cache
    def cox(basis, of_censoring):
        design = terms_of(sample.scenario, basis)(X, a)
        coef = baseline.cox(fitter, design, time, censored if of_censoring else event)
        return coef, design @ coef

    @cache
    def survival(basis):
        return baseline.conditional_means(cox(basis, False)[1], time, event, sample.horizon)

    @cache
    def censoring(basis):
        return baseline.inverse_censoring(cox(basis, True)[1], time, censored)

    @cache
    def kernel(name):
        K, costs, width = baseline.kernel_matrix(Z, name)
        return K, costs, width and rbf_kernel((sample.test_X - centre) / spread, Z, gamma=1 / width)

    def decision(config):
        if config["_target_"].endswith("CoxRule"):
            return _arm_difference(sample.scenario, config["survival_basis"]) @ cox(config["survival_basis"], False)[0]
        weights = ~censored * censoring(config["censoring_basis"])[1][:, -1]
        if config["_target_"].endswith("QLearningRule"):
            theta = baseline.q_learning(X, a, np.log(time), weights, folds, config.get("ridge"))
            return theta[0] + sample.test_X @ theta[1:]
        R = weights * np.log(time)
        if config["outcome"] == "doubly_robust":
            models = survival(config["survival_basis"]), censoring(config["censoring_basis"])
            R = baseline.doubly_robust(time, censored, *models)
        K, costs, test_kernel = kernel(config.get("kernel", "linear"))
        dual, intercept = baseline.tuned_svc(K, costs, a * R, folds)
        if test_kernel is not None:
            return intercept + test_kernel @ dual
        coef = dual @ Z / spread
        return intercept - centre @ coef + sample.test_X @ coef

    return {label: sample.score_rule(decision(config)) for label, config in methods.items()}
