"""The choice of what a method's log hazard ratios are held to."""

from collections.abc import Sequence
from typing import Any

from simstudy.errors import InputError, check_choice
from simstudy.estimands import hazard_ratio
from simstudy.estimands.estimand import Estimands, declared
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.staged import StagedScenario
from simstudy.scenarios.terms import Terms, terms_of

CHOICES = ("conditional", "marginal")


def hazard_ratio_estimands(
    scenario: Scenario, n: int, choice: Any, terms: Terms | None = None, strata: Sequence[str] = ()
) -> Estimands:
    """As the method chooses; or else as the scenario declares; or else by the model's terms, if it is one."""
    if choice is not None:
        check_choice("estimand", choice, CHOICES)
    if not isinstance(scenario, StagedScenario):
        return declared(scenario)
    if choice is None and terms is not None:
        return hazard_ratio.of_model(scenario, n, terms, strata) | declared(scenario)
    if choice is None:
        return hazard_ratio.conditional(scenario) | declared(scenario)
    if choice == "conditional":
        chosen = hazard_ratio.conditional(scenario, terms)
    else:
        scenario.check_two_arms()
        chosen = hazard_ratio.of_model(scenario, n, terms_of(scenario, ["treated"]))
    if not chosen:
        raise InputError(
            f"Scenario '{scenario.name}' has no constant {choice} hazard ratio. Declare one under `truth`."
        )
    return declared(scenario) | chosen
