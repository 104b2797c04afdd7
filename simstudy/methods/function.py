"""A plain function as a method."""

from copy import deepcopy
from typing import Any

from simstudy.estimands.estimand import Estimands
from simstudy.estimands.value import optimal_value, value_scales
from simstudy.methods.hazard_ratios import hazard_ratio_estimands
from simstudy.methods.method import SampleMethod
from simstudy.methods.sample import Sample
from simstudy.scenarios.scenario import Scenario


class FunctionMethod(SampleMethod):
    """Its results get their kinds from their names. A bare `log_hr_TERM` is held to the conditional hazard ratio."""

    OPTIONS = ("estimand",)

    def __init__(self, target: Any, settings: dict[str, Any], scenario: Scenario, n: int, estimand: Any = None) -> None:
        super().__init__(target, settings, scenario, n)
        self._estimand = estimand

    def estimands(self) -> Estimands:
        return optimal_value(self.scenario) | hazard_ratio_estimands(self.scenario, self.n, self._estimand)

    def scales(self) -> dict[str, str]:
        return value_scales(self.scenario) if len(self.scenario.arms) == 2 else {}

    def __call__(self, sample: Sample) -> Any:
        return self.target(sample, **(deepcopy(self.settings) if self.settings else {}))


ADAPTER = FunctionMethod
