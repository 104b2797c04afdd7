"""A survival model as a method: fit it to the sample, and score it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.estimands.estimand import Estimands, declared
from simstudy.methods import scores
from simstudy.methods.estimators import unfitted
from simstudy.methods.hazard_ratios import hazard_ratio_estimands
from simstudy.methods.method import SampleMethod
from simstudy.methods.sample import Sample, grouping_columns
from simstudy.methods.scoring import Scoring
from simstudy.methods.subjects import Subjects, subjects_of
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.terms import terms_of
from simstudy.survival.foreign import ForeignModel
from simstudy.survival.horizon import check_horizon
from simstudy.survival.model import SurvivalModel, fit_checked
from simstudy.targets import named_parameters, typed

_WITH_CURVES = ("r2", "l2", "c_index", "brier", "log_hr")
_WITHOUT_CURVES = ("r2_sph", "c_index", "log_hr")
_NOTES = {"fresh": "scored on new, uncensored subjects", "in_sample": "scored on the sample that it was fitted to"}


class ModelMethod(SampleMethod):
    """`accuracy_horizon` is a number, or "last" for the sample's largest time.

    Its default is the scenario's horizon or, if it has none, infinity: T itself is then what is predicted.
    """

    OPTIONS = ("terms", "measures", "accuracy_horizon", "scoring", "estimand", "strata", "cluster")

    def __init__(
        self,
        target: Any,
        settings: dict[str, Any],
        scenario: Scenario,
        n: int,
        terms: Any = None,
        measures: Sequence[str] | None = None,
        accuracy_horizon: float | str | None = None,
        scoring: str = "fresh",
        estimand: Any = None,
        **groups: Any,
    ) -> None:
        super().__init__(target, settings, scenario, n)
        check_choice("scoring", scoring, _NOTES)
        self._fresh = scoring == "fresh"
        self._estimand = estimand
        self._terms = terms_of(scenario, terms)
        self._horizon = None
        if accuracy_horizon != "last":
            self._horizon = check_horizon(
                typed("accuracy_horizon", accuracy_horizon, float) or scenario.horizon or np.inf
            )

        self._groups = {key: grouping_columns(scenario, key, names) for key, names in groups.items() if names}
        # A covariate that defines the strata cannot also be a term.
        self._strata = self._groups.get("strata", [])
        levels = scenario.covariates.levels
        absorbed = {f"{name}_{level}" for name in self._strata for level in levels.get(name, [])} | set(self._strata)
        self._columns = [j for j, name in enumerate(self._terms.names) if name not in absorbed]
        self._names = [self._terms.names[j] for j in self._columns]

        model = self._unfitted()
        model.check_settings()
        for key in self._groups:
            if key not in named_parameters(model.fit):
                raise InputError(f"`{key}` is an option of CoxPH, and not of this model.")
        if measures is None:
            measures = _WITH_CURVES if getattr(model, "has_curves", not self._strata) else _WITHOUT_CURVES
        self._scores = [scores.named(name) for name in typed("measures", measures, list[str])]
        self.outputs = {}
        for score in self._scores:
            self.outputs |= score.outputs(self._names)
        if any(score.predicts for score in self._scores):
            self.note = _NOTES[scoring]

    def _unfitted(self) -> SurvivalModel:
        model = unfitted(self.target, self.settings)
        return model if isinstance(model, SurvivalModel) else ForeignModel(model, self._names)

    def estimands(self) -> Estimands:
        model = self._unfitted()
        estimates_ratios = type(model).log_hazard_ratios is not SurvivalModel.log_hazard_ratios
        if not getattr(model, "has_hazard_ratios", estimates_ratios) or all(s.predicts for s in self._scores):
            return declared(self.scenario)
        own_strata = typed("strata", self.settings.get("strata") or [], list[str])  # as lifelines takes them
        strata = [name for name in (*self._strata, *own_strata) if name in (*self.scenario.covariates.names, "cluster")]
        return hazard_ratio_estimands(self.scenario, self.n, self._estimand, self._terms, strata)

    def _subjects(self, sample: Sample) -> Subjects:
        """With a matrix of the model's own, if it needs other columns or could change them."""
        subjects = subjects_of(sample.cohort, self._terms)
        if self.is_built_in and not self._strata:
            return subjects
        return subjects._replace(X=subjects.X.take(self._columns, axis=1))

    def __call__(self, sample: Sample) -> dict[str, Any]:
        model = self._unfitted()
        X, y, time, event = self._subjects(sample)
        groups = {key: sample.groups(names) for key, names in self._groups.items()}
        if self.is_built_in:
            fit_checked(model, X, time, event, **groups)
        else:
            model.fit(X, y.copy(), **groups)
        sample.flags += model.flags_

        scoring = Scoring(model, self._names, sample, time, self._subjects, self._fresh, self._horizon)
        results: dict[str, Any] = {}
        for score in self._scores:
            results |= score.compute(scoring)
        return results


ADAPTER = ModelMethod
