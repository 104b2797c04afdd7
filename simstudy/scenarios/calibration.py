"""Building a scenario, and solving it for a target ρ² and censoring rate."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from simstudy.errors import InputError, check_choice, check_keys
from simstudy.scenarios.expressions import number
from simstudy.scenarios.population import Rows
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.staged import StagedScenario

TOLERANCE = 0.002  # of a censoring rate
_LOG_FACTOR_RANGE = 100


def build(config: dict[str, Any], rows: Rows | None = None, censoring_factor: float = 1.0) -> Scenario:
    """The scenario with its parameters as they stand."""
    if config.get("generator") is None:
        return StagedScenario(config, censoring_factor, rows)
    from simstudy.scenarios.generated import GeneratedScenario

    return GeneratedScenario(config)


def at_rho2(config: dict[str, Any], rows: Rows | None = None) -> Scenario:
    """The scenario with the parameter under `solve` set so as to reach its `rho2`, if it has one."""
    scenario = build(config, rows)
    if config.get("rho2") is None:
        return scenario
    solve = config.get("solve") or {}
    check_keys("key (in solve)", solve, ("parameter", "between"))
    if len(solve) < 2 or np.shape(solve["between"]) != (2,):
        raise InputError(
            f"To reach a ρ², scenario '{scenario.name}' must say what to adjust, "
            "as in `solve: {parameter: sigma, between: [0.05, 2]}`."
        )
    check_choice("parameter (in solve)", solve["parameter"], scenario.parameters)

    def at(value: float) -> Scenario:
        return build({**config, "parameters": {**config["parameters"], solve["parameter"]: value}}, rows)

    target, low, high = (number(value, scenario.parameters) for value in (config["rho2"], *solve["between"]))
    return at(_solve("ρ²", lambda value: at(value).truth.rho2, target, low, high, scenario.name))


def at_censoring(scenario: Scenario, rate: float | None) -> Scenario:
    """The scenario with this censoring rate, or else with its own censoring."""
    if not isinstance(scenario, StagedScenario):
        if rate is not None:
            raise InputError(
                f"Scenario '{scenario.name}' comes from a generator, so censoring= cannot be solved for. "
                "Give the generator a parameter for its censoring, and sweep that."
            )
        return scenario
    if rate is None:
        return scenario.with_censoring_factor(1.0 if scenario.config.get("censoring") else np.inf)
    if scenario.analysis is not None and scenario.analysis.events is not None:
        raise InputError(
            f"Scenario '{scenario.name}' is analysed at a number of events, which decides how many are censored. "
            "To change the dropout, sweep a parameter of its censoring law."
        )

    def reached(log_factor: float) -> float:
        return scenario.truth.censoring_rate(np.exp(log_factor))

    if rate == 0 and reached(np.inf) == 0:
        return scenario.with_censoring_factor(np.inf)
    log_factor = _solve("censoring rate", reached, rate, -_LOG_FACTOR_RANGE, _LOG_FACTOR_RANGE, scenario.name)
    if abs(reached(log_factor) - rate) > TOLERANCE:
        raise InputError(
            f"Scenario '{scenario.name}' cannot reach a censoring rate of {rate:g}: its times are tied, so the "
            f"rate jumps from {reached(log_factor + 1e-6):.3f} to {reached(log_factor - 1e-6):.3f}."
        )
    return scenario.with_censoring_factor(float(np.exp(log_factor)))


def _solve(
    name: str, function: Callable[[float], float], target: float, low: float, high: float, scenario: str
) -> float:
    from scipy.optimize import brentq

    function = lru_cache(function)
    least, most = sorted([function(low), function(high)])
    if not least < target < most:
        raise InputError(
            f"Scenario '{scenario}' cannot reach a {name} of {target:g}. "
            f"The reachable range is {least:.4f} to {most:.4f}."
        )
    return float(brentq(lambda value: function(value) - target, low, high, xtol=1e-7))
