"""Expanding a study into cells: one scenario at one sample size, censoring rate and set of swept values."""

import math
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

from simstudy.config.catalogue import Config
from simstudy.config.overrides import set_path, set_scenario_key
from simstudy.config.plugins import Code
from simstudy.config.study import KEYS, Request, Study
from simstudy.engine.fingerprint import config_digest
from simstudy.errors import InputError, UnknownNameError
from simstudy.scenarios.schema import check_layout

MAX_CELLS = 10_000
MAX_FITS = 1_000_000_000
LARGE_SAMPLE = 2**17
_COLUMNS = (
    "scenario",
    "method",
    "measure",
    "value",
    "status",
    "reason",
    "replicate",
    "mean",
    "sd",
    "mcse",
    "truth",
)


@dataclass(frozen=True)
class Data:
    """How to draw samples. With `population`, there is one: large, evenly spread and uncensored."""

    scenario: Config
    n: int
    censoring: float | None
    seed: int
    code: str
    population: bool = False

    @cached_property
    def key(self) -> str:
        return config_digest(self.scenario, self.n, self.censoring, self.seed, self.code, self.population)


@dataclass(frozen=True)
class Method:
    label: str
    config: Config
    key: str


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Any]
    data: Data
    methods: tuple[Method, ...]
    limit: "Cell | None" = None  # where the methods' large-sample values come from


@dataclass(frozen=True)
class Plan:
    request: Request
    cells: list[Cell]
    code: Code

    @property
    def study(self) -> Study:
        return self.request.study


def make_plan(request: Request) -> Plan:
    study, codes = request.study, dict[str, Code]()
    for config in study.scenarios.values():
        check_layout(config)
    for key in study.sweep:
        if not takes_key(study, key):
            raise UnknownNameError.among("key", key, [*KEYS, *sweepable(study)])
    sweeps = {name: [key for key in study.sweep if _apply(study, name, key)] for name in study.scenarios}
    settings = sum(math.prod(len(study.sweep[key]) for key in keys) for keys in sweeps.values())
    _check_size(study, settings * len(study.n) * len(study.censoring))

    def code_digest(config: Config) -> str:
        targets = {key: part for key, part in config.items() if "_target_" in f"{key}{part}"}
        if repr(targets) not in codes:
            codes[repr(targets)] = Code.collect(targets, request.folders, request.objects)
        return codes[repr(targets)].digest

    cells: list[Cell] = []
    for name, keys in sweeps.items():
        for values in product(*(study.sweep[key] for key in keys)):
            scenario, configs = deepcopy(study.scenarios[name]), deepcopy(study.methods)
            for key, value in zip(keys, values):
                _apply(study, name, key, value, scenario, configs)
            _check_solved_is_free(scenario, keys)
            methods = tuple(Method(k, c, config_digest(c, k, code_digest(c))) for k, c in configs.items())
            swept = dict.fromkeys(study.sweep) | dict(zip(keys, map(_as_label, values)))
            cells += _cells(study, Data(scenario, 0, None, study.seed, code_digest(scenario)), methods, swept)
    code = Code()
    for part in codes.values():
        code |= part
    return Plan(request, cells, code)


def _cells(study: Study, data: Data, methods: tuple[Method, ...], swept: dict[str, Any]) -> Iterator[Cell]:
    large = tuple(method for method in methods if method.label in study.large_sample)
    population = replace(data, n=LARGE_SAMPLE, censoring=0.0, seed=0, population=True)
    for n, rate in product(study.n, study.censoring):
        labels = {"scenario": data.scenario["name"], "n": n, "censoring": rate, **swept}
        yield Cell(
            labels,
            replace(data, n=n, censoring=rate),
            methods,
            Cell({}, population, large) if large else None,
        )


def takes_key(study: Study, key: str) -> bool:
    """Whether an override of this key means anything to the study."""
    return key in KEYS or any(_apply(study, name, key) for name in study.scenarios)


def sweepable(study: Study) -> list[str]:
    parameters = [key for config in study.scenarios.values() for key in config.get("parameters") or {}]
    examples = [f"method.{label}.SETTING" for label in list(study.methods)[:1]]
    return [*dict.fromkeys(parameters), "rho2", "horizon", "scenario.KEY", *examples]


def _apply(
    study: Study, name: str, key: str, value: Any = None, scenario: Config | None = None, methods: Any = None
) -> bool:
    """Set a swept key in one scenario or in the methods, and say whether it applies. By default, on copies."""
    if key in _COLUMNS:
        raise InputError(
            f"'{key}' is a column of the results, not a key. To choose, write methods= or scenarios=."
        )
    scenario, methods = scenario or deepcopy(study.scenarios[name]), methods or deepcopy(study.methods)
    group, *path = key.split(".")
    if group in ("method", "methods") and path:
        for label in methods:
            if key.startswith(prefix := f"{group}.{label}."):
                set_path(methods[label], key.removeprefix(prefix).split("."), value)
                return True
        for config in methods.values() if len(path) == 1 else ():
            config[path[0]] = value
        return len(path) == 1
    if group in ("scenario", "scenarios") and path:
        if path[0] in study.scenarios and path[1:]:
            return path[0] == name and set_scenario_key(scenario, ".".join(path[1:]), value)
        key = ".".join(path)
    return set_scenario_key(scenario, key, value)


def _check_solved_is_free(scenario: Config, keys: list[str]) -> None:
    solved = (scenario.get("solve") or {}).get("parameter")
    if scenario.get("rho2") is not None and any(key.rpartition(".")[2] == solved for key in keys):
        raise InputError(
            f"Scenario '{scenario['name']}' solves {solved} for ρ². To set it yourself, add rho2=null."
        )


def _check_size(study: Study, cells: int) -> None:
    fits = cells * len(study.methods) * (study.max_replicates if study.target_mcse else study.replicates)
    if cells > MAX_CELLS or fits > MAX_FITS:
        raise InputError(
            f"This plan has {cells:,} cells and {fits:,} fits. The limits are {MAX_CELLS:,} and {MAX_FITS:,}."
        )


def _as_label(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value
