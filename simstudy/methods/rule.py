"""A treatment rule as a method: learn on the sample, and score on the scenario's test set."""

from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.estimands.estimand import Estimands, declared
from simstudy.estimands.value import optimal_value, value_scales
from simstudy.fits.kinds import Output
from simstudy.methods.estimators import unfitted
from simstudy.methods.method import SampleMethod
from simstudy.methods.sample import Sample
from simstudy.rules.rule import TreatmentRule
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.terms import ARM_NAMES, listed_terms
from simstudy.targets import named_parameters

_RESULTS = ("value", "regret", "weight_mean", "weight_ess", "weight_floored")


class RuleMethod(SampleMethod):
    """`covariates` lists the terms that the rule may use. Working models use their bases, or (X, A, XA)."""

    OPTIONS = ("survival_basis", "censoring_basis", "covariates")

    def __init__(
        self, target: Any, settings: dict[str, Any], scenario: Scenario, n: int, covariates: Any = None, **bases: Any
    ) -> None:
        if not np.isfinite(scenario.truth.test_set.optimal_value):
            raise InputError(f"A rule's value is infinite in scenario '{scenario.name}'. Give it a horizon.")
        if not scenario.covariates.names:
            raise InputError(f"Scenario '{scenario.name}' has no covariates for a rule to tailor by.")
        if scenario.pair != (0, 1):
            raise InputError("A rule takes the arms in the scenario's own order.")
        accepted = named_parameters(target) if isinstance(target, type) else {}
        inherited = {"horizon": scenario.horizon, "scale": scenario.scale}
        super().__init__(target, {k: v for k, v in inherited.items() if k in accepted} | settings, scenario, n)
        self._seeded = "random_state" in accepted and "random_state" not in settings

        # In a scenario that names no working models, the papers' methods use the default terms.
        unnamed = (None,) if scenario.config.get("bases") else (None, "survival", "censoring")
        self._bases = {key: listed_terms(scenario, basis) for key, basis in bases.items() if basis not in unnamed}
        self._covariates = None if covariates is None else listed_terms(scenario, covariates)
        self._test_X = scenario.truth.test_set.X
        self._restrict_covariates()

        estimator = unfitted(target, self.settings)
        if isinstance(estimator, TreatmentRule):
            estimator.check_settings()
            estimator.check_rows(n)
            self.outputs = dict.fromkeys(_RESULTS, Output())

    def _restrict_covariates(self) -> None:
        if self._covariates is None:
            return
        if self._covariates.inputs & ARM_NAMES:
            raise InputError("A rule's covariates cannot involve the treatment.")
        if getattr(self.target, "decides_by_basis", False) and "survival_basis" in self._bases:
            self._bases["survival_basis"] = self._bases["survival_basis"].tailored_by(self._covariates)
            self._covariates = None
        else:
            self._test_X = self._covariates.evaluate(self.scenario.covariates.decode(self._test_X), len(self._test_X))
            self._test_X.flags.writeable = False

    def estimands(self) -> Estimands:
        return declared(self.scenario) | optimal_value(self.scenario)

    def scales(self) -> dict[str, str]:
        return value_scales(self.scenario)

    def __call__(self, sample: Sample) -> dict[str, float]:
        X = sample.X
        bases: dict[str, Any] = self._bases
        if self._covariates:
            bases = {key: basis(X, sample.treatment) for key, basis in bases.items()}
            X = self._covariates(X, sample.treatment).copy()
        rule = unfitted(self.target, self.settings | ({"random_state": sample.seed} if self._seeded else {}))
        rule.fit(X, sample.y, treatment=sample.treatment, propensity=sample.propensity, **bases)
        sample.flags += getattr(rule, "flags_", ())
        # Checking the test set's numbers again would take as long as scoring them.
        decide = rule.contrast_ if self.is_built_in else getattr(rule, "decision_function", None) or rule.predict
        return sample.score_rule(decide(self._test_X)) | getattr(rule, "diagnostics_", {})


ADAPTER = RuleMethod
