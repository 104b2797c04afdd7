"""Solving a scenario for a target ρ² and censoring rate."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.optimize import brentq

from simstudy.errors import InputError, check_choice, check_keys
from simstudy.scenarios.covariates import number
from simstudy.scenarios.scenario import Scenario


def calibrated(config: dict[str, Any], censoring: float | None = None, code: str = "") -> Scenario:
    """The scenario at its `rho2`, with the given censoring rate or else its own.

    `code` identifies the plug-in sources behind the config, so that an edited law is solved afresh.
    """
    scenario = _at_rho2(json.dumps(config), code)
    if censoring is None:
        factor = 1.0 if config.get("censoring") else np.inf
    elif censoring == 0:
        factor = np.inf
    else:
        rate = scenario.truth.censoring_rate
        factor = np.exp(
            _solve("censoring rate", lambda log: rate(np.exp(log)), censoring, -100, 100, scenario)
        )
    return scenario.with_censoring_factor(float(factor))


@lru_cache(8)
def _at_rho2(text: str, code: str) -> Scenario:
    config = json.loads(text)
    scenario = Scenario(config)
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
        return Scenario({**config, "parameters": {**config["parameters"], solve["parameter"]: value}})

    target, low, high = (number(value, {}) for value in (config["rho2"], *solve["between"]))
    return at(_solve("ρ²", lambda value: at(value).truth.rho2, target, low, high, scenario))


def _solve(
    name: str, function: Callable[[float], float], target: float, low: float, high: float, scenario: Scenario
) -> float:
    function = lru_cache(function)
    least, most = sorted([function(low), function(high)])
    if not least < target < most:
        raise InputError(
            f"Scenario '{scenario.name}' cannot reach a {name} of {target:g}. "
            f"The reachable range is {least:.4f} to {most:.4f}."
        )
    return float(brentq(lambda value: function(value) - target, low, high, xtol=1e-7))
