"""Where each swept key lands, and the configs that every combination of values gives."""

import math
import re
from collections.abc import Iterator
from copy import deepcopy
from itertools import product
from typing import Any, NamedTuple

from simstudy.config.catalogue import Config, interpolated
from simstudy.config.overrides import set_path
from simstudy.config.request import Variant
from simstudy.config.study import KEYS, Study
from simstudy.errors import InputError, UnknownNameError
from simstudy.scenarios.schema import DESCRIPTIVE_KEYS, SCENARIO_KEYS

# A result table needs these names for its own columns.
RESERVED_COLUMNS = ("scenario", "method", "measure", "value", "status", "reason", "replicate", "versus", "count")

Place = list[str]  # a path in {"scenario": …, "methods": …, and any helpers}


class Setting(NamedTuple):
    """One scenario and its methods, at one size, censoring rate and value of each swept key."""

    labels: dict[str, Any]
    scenario: Config
    methods: dict[str, Config]


def scenario_place(scenario: Config, key: str) -> Place | None:
    """The path of a parameter, of `rho2`, `horizon` or the like, or of a dotted key, if the scenario can have it."""
    parameters = scenario.get("parameters") or {}
    path = key.split(".")
    if key in parameters:
        return ["parameters", key]
    if path[0] not in SCENARIO_KEYS or (path[0] == "parameters" and path[-1] not in parameters):
        return None
    return path


def places(variant: Variant, name: str, key: str) -> list[Place]:
    """Everywhere that a key lands when the scenario of this name is run."""
    study = variant.study
    group, *path = key.split(".")
    if group in ("method", "methods") and path:
        for label in study.methods:
            if key.startswith(f"{group}.{label}."):
                return [["methods", label, *key.removeprefix(f"{group}.{label}.").split(".")]]
        return [
            ["methods", label, *path] for label in study.methods if len(path) == 1 or path[0] in study.methods[label]
        ]
    if group in ("scenario", "scenarios") and path:
        names_one = path[0] in study.scenarios and len(path) > 1
        if names_one and path[0] != name:
            return []
        key = ".".join(path[1:] if names_one else path)
    own = scenario_place(study.scenarios[name], key)
    if own is not None:
        return [["scenario", *own]]
    is_interpolated = re.search(rf"\$\{{(sweep\.)?{re.escape(group)}\b", repr((study, variant.helpers)))
    return [[group, *path]] if is_interpolated and group not in (*KEYS, "scenario") else []


def takes_key(variant: Variant, key: str) -> bool:
    return key in KEYS or any(places(variant, name, key) for name in variant.study.scenarios)


def sweepable(study: Study) -> list[str]:
    parameters = [key for config in study.scenarios.values() for key in config.get("parameters") or {}]
    examples = [f"method.{label}.SETTING" for label in list(study.methods)[:1]]
    return [*dict.fromkeys(parameters), "rho2", "horizon", "scenario.KEY", *examples]


def check_sweep(variant: Variant) -> None:
    study = variant.study
    for key in study.sweep:
        if key in RESERVED_COLUMNS:
            raise InputError(
                f"'{key}' is a column of the results, so it cannot be swept. "
                f"For a parameter of that name, write scenario.parameters.{key}=."
            )
        if not any(places(variant, name, key) for name in study.scenarios):
            raise UnknownNameError.among("key", key, [*KEYS, *sweepable(study)])


def count_settings(variant: Variant) -> int:
    study = variant.study
    each = (math.prod(len(study.sweep[key]) for key in _keys_for(variant, name)) for name in study.scenarios)
    return sum(each) * len(study.n) * len(study.censoring)


def settings(variant: Variant) -> Iterator[Setting]:
    study = variant.study
    for name in study.scenarios:
        keys = _keys_for(variant, name)
        for values in product(*(study.sweep[key] for key in keys)):
            tree = deepcopy({**variant.helpers, "scenario": study.scenarios[name], "methods": study.methods})
            for own_places, value in zip(keys.values(), values):
                for place in own_places:
                    set_path(tree, place, deepcopy(value))
            _check_solved_is_free(tree["scenario"], list(keys))
            swept = dict(zip(keys, values))
            labels = variant.choices | dict.fromkeys(study.sweep) | {key: _as_label(v) for key, v in swept.items()}
            for n, rate in product(study.n, study.censoring):
                scenario, methods = _resolved(study, tree, swept, {"n": n, "censoring": rate})
                yield Setting({"scenario": name, "n": n, "censoring": rate, **labels}, scenario, methods)


def first_members(variant: Variant) -> Config:
    """The scenarios and methods as the first cell of each scenario has them."""
    scenarios: dict[str, Config] = {}
    methods: dict[str, Config] = {}
    for setting in settings(variant):
        scenarios.setdefault(setting.labels["scenario"], setting.scenario)
        methods = methods or setting.methods
    return {"scenarios": scenarios, "methods": methods}


def with_single_values(variant: Variant) -> Config:
    """The scenarios, methods and helpers with each key set that has only one value, and what is left to sweep."""
    study = variant.study
    tree: Config = deepcopy({**variant.helpers, "scenarios": study.scenarios, "methods": study.methods})
    single = {key: values[0] for key, values in study.sweep.items() if len(values) == 1}
    for name, (key, value) in product(study.scenarios, single.items()):
        for first, *rest in places(variant, name, key):
            set_path(tree, ["scenarios", name, *rest] if first == "scenario" else [first, *rest], value)
    return tree | {"sweep": {key: values for key, values in study.sweep.items() if key not in single}}


def _keys_for(variant: Variant, name: str) -> dict[str, list[Place]]:
    found = {key: places(variant, name, key) for key in variant.study.sweep}
    return {key: own for key, own in found.items() if own}


def _resolved(study: Study, tree: Config, swept: Config, cell: Config) -> tuple[Config, dict[str, Config]]:
    """The scenario and methods, with their interpolations filled in after the sweep."""
    name = tree["scenario"]["name"]
    plain = {key: value for key, value in swept.items() if key.isidentifier()}
    context = {"name": study.name, "seed": study.seed, "replicates": study.replicates, "alpha": study.alpha}
    context |= plain | tree | cell | {"sweep": plain, "scenarios": study.scenarios | {name: tree["scenario"]}}
    scenario = interpolated(tree["scenario"], context)
    context |= {"scenario": scenario, "scenarios": study.scenarios | {name: scenario}}
    return scenario, {label: interpolated(config, context) for label, config in tree["methods"].items()}


def unused_parameters(variant: Variant) -> list[str]:
    """The swept keys that set only parameters which no formula names."""

    def is_used(name: str, place: Place) -> bool:
        scenario = variant.study.scenarios[name]
        if place[:2] != ["scenario", "parameters"] or len(place) != 3 or "generator" in scenario:
            return True
        formulas = [value for key, value in scenario.items() if key not in ("name", "parameters", *DESCRIPTIVE_KEYS)]
        others = (list(scenario["parameters"].values()), variant.study.methods, list(variant.study.sweep.values()))
        return bool(re.search(rf"\b{re.escape(place[2])}\b", repr(_values([formulas, *others]))))

    return [
        key
        for key in variant.study.sweep
        if not any(is_used(name, place) for name in variant.study.scenarios for place in places(variant, name, key))
    ]


def _values(config: Any) -> Any:
    """Without the keys, which a parameter's name may match by chance."""
    if isinstance(config, dict | list):
        return [_values(item) for item in (config.values() if isinstance(config, dict) else config)]
    return config


def _check_solved_is_free(scenario: Config, keys: list[str]) -> None:
    solved = (scenario.get("solve") or {}).get("parameter")
    if scenario.get("rho2") is not None and any(key.rpartition(".")[2] == solved for key in keys):
        raise InputError(f"Scenario '{scenario['name']}' solves {solved} for ρ². To set it yourself, add rho2=null.")


def _as_label(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value
