"""An estimand, and those that a scenario declares."""

from typing import NamedTuple

from simstudy.errors import InputError, check_keys
from simstudy.scenarios.expressions import number
from simstudy.scenarios.scenario import Scenario


class Estimand(NamedTuple):
    value: float
    name: str


Estimands = dict[str, Estimand]  # by the result that estimates each


def declared(scenario: Scenario) -> Estimands:
    """Under `truth`, each is an expression in the parameters, or `{value: …, name: …}`."""
    estimands = {}
    for measure, entry in (scenario.config.get("truth") or {}).items():
        entry = entry if isinstance(entry, dict) else {"value": entry}
        check_keys(f"key (in the truth of {measure})", entry, ("value", "name"))
        if "value" not in entry:
            raise InputError(f"The truth of {measure} needs a `value`.")
        name = str(entry.get("name", "declared in the scenario"))
        estimands[measure] = Estimand(number(entry["value"], scenario.parameters), name)
    return estimands


def net_of_competing(name: str, scenario: Scenario) -> str:
    return f"{name}, with competing events treated as censoring" if scenario.causes else name
