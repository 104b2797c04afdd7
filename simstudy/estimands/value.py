"""The value of the best treatment rule."""

import numpy as np

from simstudy.estimands.estimand import Estimand, Estimands, net_of_competing
from simstudy.scenarios.scenario import Scenario


def optimal_value(scenario: Scenario) -> Estimands:
    if not scenario.has_truth or len(scenario.arms) != 2 or not np.isfinite(scenario.truth.test_set.optimal_value):
        return {}
    name = net_of_competing(f"{value_scale(scenario)} under the optimal rule", scenario)
    return {"value": Estimand(scenario.truth.test_set.optimal_value, name)}


def value_scale(scenario: Scenario) -> str:
    """What a rule's value is a mean of."""
    outcome = "mean log survival time" if scenario.scale == "log" else "mean survival time"
    return f"{outcome} up to {scenario.horizon:g}" if scenario.horizon else outcome


def value_scales(scenario: Scenario) -> dict[str, str]:
    return {"value": value_scale(scenario), "regret": f"loss in {value_scale(scenario)}"}
