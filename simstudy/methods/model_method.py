"""A survival model as a method: fit it to the sample, and measure its accuracy there."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from simstudy.errors import check_choice
from simstudy.measures.accuracy import prediction_accuracy
from simstudy.measures.residuals import cox_snell
from simstudy.measures.schemper import schemper_henderson
from simstudy.measures.stare import stare_perme_henderson
from simstudy.methods.sample import Sample
from simstudy.methods.terms import default_terms, terms_of
from simstudy.scenarios.scenario import Scenario
from simstudy.survival.foreign import ForeignModel
from simstudy.survival.horizon import check_horizon
from simstudy.survival.model import SurvivalModel

MEASURES = ("r2", "l2", "r2_sh", "r2_sph", "cox_snell", "log_hr")
CURVES_KEPT = 10  # replicates
CURVE_POINTS = 5_000


class ModelMethod:
    """`accuracy_horizon` is that of R² and L²: a number, or "last" for the largest time.

    The default is the scenario's horizon or, if it has none, infinity: the estimand is then T itself.
    """

    OPTIONS = ("terms", "measures", "accuracy_horizon")

    def __init__(
        self,
        model: type,
        settings: dict[str, Any],
        scenario: Scenario,
        n: int,
        terms: Any = None,
        measures: Sequence[str] | None = None,
        accuracy_horizon: float | str | None = None,
    ) -> None:
        self.model, self.settings, self.terms = model, settings, terms
        unfitted = self._unfitted()
        unfitted.check_settings()
        if measures is None:
            measures = ("r2", "l2", "log_hr") if getattr(unfitted, "has_curves", True) else ("r2_sph",)
        self.measures = [measures] if isinstance(measures, str) else measures
        for measure in self.measures:
            check_choice("measure", measure, MEASURES)
        names = default_terms(scenario) if terms is None else terms_of(scenario, terms).names
        self.outputs = [
            *self.measures,
            "misfit",
            *(f"log_hr_{name}{end}" for name in names for end in ("", "_se")),
        ]
        self.horizon = None
        if accuracy_horizon != "last":
            self.horizon = check_horizon(float(accuracy_horizon or scenario.horizon or np.inf))

    def _unfitted(self) -> SurvivalModel:
        model = self.model(**deepcopy(self.settings))
        return model if isinstance(model, SurvivalModel) else ForeignModel(model)

    def __call__(self, sample: Sample) -> dict[str, Any]:
        (X, names), y = sample.design(self.terms), sample.y
        model = self._unfitted()
        if isinstance(model, ForeignModel):
            model.names = names
        model.fit(X, y)
        sample.flags += model.flags_
        results: dict[str, Any] = {}
        end = sample.horizon or sample.time.max()
        horizon = self.horizon or sample.time.max()
        if "r2" in self.measures or "l2" in self.measures:
            accuracy = prediction_accuracy(y, model.predict_mean(X, end), horizon)
            results |= {name: getattr(accuracy, name) for name in ("r2", "l2") if name in self.measures}
        if "r2_sh" in self.measures:
            results["r2_sh"] = schemper_henderson(model, X, y, horizon)
        if "r2_sph" in self.measures:
            results["r2_sph"] = stare_perme_henderson(y, model.predict_risk(X, end), horizon)
        if "cox_snell" in self.measures:
            plot = cox_snell(model, X, y)
            results["misfit"] = plot.misfit
            if sample.replicate < CURVES_KEPT:
                results["cox_snell"] = np.column_stack(plot)[:: -(1 + len(plot.hazard) // CURVE_POINTS)][::-1]
        if "log_hr" in self.measures and (estimates := model.log_hazard_ratios()):
            for name, coef, error in zip(names, *estimates):
                results[f"log_hr_{name}"] = coef
                if not np.isnan(error):
                    results[f"log_hr_{name}_se"] = min(error, 1e100)  # an unbounded interval still covers
        return results
