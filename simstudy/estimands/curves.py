"""Summaries of each arm's marginal curve: that of the whole population if everyone got the arm."""

from collections.abc import Callable

from simstudy.estimands.estimand import Estimand, net_of_competing
from simstudy.scenarios.scenario import Scenario


def restricted_mean(scenario: Scenario, horizon: float) -> Estimand:
    name = net_of_competing(f"restricted mean survival time up to {horizon:g}", scenario)
    return _contrast(scenario, name, lambda arm: scenario.truth.restricted_mean(horizon, arm))


def survival(scenario: Scenario, horizon: float) -> Estimand:
    name = net_of_competing(f"survival at {horizon:g}", scenario)
    return _contrast(scenario, name, lambda arm: float(scenario.truth.survival([horizon], arm)[0]))


def incidence(scenario: Scenario, horizon: float) -> Estimand:
    name = f"cumulative incidence at {horizon:g}"
    return _contrast(scenario, name, lambda arm: scenario.truth.incidence(horizon, arm))


def _contrast(scenario: Scenario, name: str, in_arm: Callable[[int | None], float]) -> Estimand:
    if not scenario.has_treatment:
        return Estimand(in_arm(None), name)
    first, second = scenario.pair
    return Estimand(in_arm(second) - in_arm(first), f"marginal difference in {name}")
