"""A treatment rule as a method: learn on the sample, and score on the scenario's test set."""

import inspect
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.methods.sample import Sample
from simstudy.methods.terms import terms_of
from simstudy.rules.rule import TreatmentRule
from simstudy.scenarios.scenario import Scenario


class RuleMethod:
    """`covariates` lists the terms that the rule may use. Working models use their bases, or (X, A, XA)."""

    OPTIONS = ("survival_basis", "censoring_basis", "covariates")
    outputs = ("value", "regret", "weight_mean", "weight_ess", "weight_floored")

    def __init__(
        self,
        rule: type,
        settings: dict[str, Any],
        scenario: Scenario,
        n: int,
        covariates: Any = None,
        **bases: Any,
    ) -> None:
        if not np.isfinite(scenario.truth.test_set.optimal_value):
            raise InputError(f"A rule's value is infinite in scenario '{scenario.name}'. Give it a horizon.")
        accepted = inspect.signature(rule).parameters
        inherited = {"horizon": scenario.horizon, "scale": scenario.scale}
        self.rule, self.settings = rule, {k: v for k, v in inherited.items() if k in accepted} | settings
        self.seeded = "random_state" in accepted and "random_state" not in settings
        # In a scenario that names no working models, the papers' methods use the default terms.
        unnamed = (None,) if scenario.config.get("bases") else (None, "survival", "censoring")
        self.bases = {key: terms_of(scenario, basis) for key, basis in bases.items() if basis not in unnamed}
        self.covariates = None if covariates is None else terms_of(scenario, covariates)
        self.test_X = scenario.truth.test_set.X
        if self.covariates and any({"a", "treated"} & term.names for term in self.covariates.expressions):
            raise InputError("A rule's covariates cannot involve the treatment.")
        if self.covariates and getattr(rule, "decides_by_basis", False) and "survival_basis" in self.bases:
            self.bases["survival_basis"] = self.bases["survival_basis"].tailored_by(self.covariates)
            self.covariates = None
        if self.covariates:
            self.test_X = self.covariates.evaluate(scenario.covariates.decode(self.test_X))
            self.test_X.flags.writeable = False
        estimator = rule(**self.settings)
        if isinstance(estimator, TreatmentRule):
            estimator.check_settings()
            estimator.check_rows(n)

    def __call__(self, sample: Sample) -> dict[str, float]:
        X, bases = sample.X, dict[str, Any](self.bases)
        if self.covariates:
            bases = {key: basis(X, sample.treatment) for key, basis in bases.items()}
            X = self.covariates(X, sample.treatment).copy()
        rule = self.rule(**self.settings, **({"random_state": sample.seed} if self.seeded else {}))
        rule.fit(X, sample.y, treatment=sample.treatment, propensity=sample.propensity, **bases)
        sample.flags += getattr(rule, "flags_", ())
        decide = getattr(rule, "decision_function", None) or rule.predict
        return sample.score_rule(decide(self.test_X)) | getattr(rule, "diagnostics_", {})
