"""A study's own settings, with every value checked."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from simstudy.config.catalogue import Config, as_list
from simstudy.config.overrides import MAX_SWEEP
from simstudy.errors import InputError, check_choice, check_keys
from simstudy.targets import typed

MAX_N = 10_000_000
MAX_REPLICATES = 10_000_000
MAX_JOBS = 1_024


@dataclass(frozen=True)
class Study:
    """`scenarios` and `methods` map labels to plain configs. `sweep` maps any other key to its values."""

    name: str
    scenarios: dict[str, Config]
    methods: dict[str, Config]
    title: str = ""
    aims: str = ""
    estimands: str = ""
    n: list[int] = field(default_factory=lambda: [200])
    censoring: list[float | None] = field(default_factory=lambda: [None])
    sweep: dict[str, list[Any]] = field(default_factory=dict)
    replicates: int = 1000
    seed: int = 0
    primary: str | None = None
    alpha: float = 0.05
    target_mcse: float | None = None
    min_replicates: int = 50
    max_replicates: int = 10_000
    large_sample: list[str] = field(default_factory=list)
    claims: dict[str, Config] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    plots: dict[str, Any] = field(default_factory=dict)
    # Where and how it runs, which never changes a result that it gives.
    out: str = "."
    n_jobs: int | None = None
    backend: str = "local"
    address: str | None = None
    timeout: float | None = None

    @classmethod
    def checked(cls, settings: Mapping[str, Any]) -> "Study":
        given = {key: _CHECKS[key](key, value) if key in _CHECKS else value for key, value in settings.items()}
        given["large_sample"] = [label for label in as_list(given.get("large_sample", [])) if label in given["methods"]]
        given["min_replicates"] = min(
            given.get("min_replicates", cls.min_replicates), given.get("max_replicates", cls.max_replicates)
        )
        study = cls(**given)
        check_choice("backend", study.backend, ("local", "dask"))
        if (study.backend == "dask") != (study.address is not None):
            raise InputError("backend=dask and address=SCHEDULER go together, as in address=tcp://127.0.0.1:8786.")
        return study


KEYS = tuple(f.name for f in fields(Study))
RUN_KEYS = ("out", "n_jobs", "backend", "address", "timeout")
# Where a scenario has a parameter with one of these names, an override sets the parameter.
YIELDING_KEYS = ("alpha", "timeout", "labels", "plots")


def check_censoring(rate: Any) -> float | None:
    if rate is None:
        return None
    if not _is_number(rate) or not 0 <= rate < 1:
        percent = f" For {rate:g}%, write {rate / 100:g}." if _is_number(rate) and 1 < rate < 100 else ""
        raise InputError(f"censoring is a proportion, from 0 up to but not including 1; got {rate!r}.{percent}")
    return float(rate)


def whole(key: str, value: Any, least: int, most: int) -> int:
    if not _is_number(value) or value != int(value) or not least <= value <= most:
        raise InputError(f"{key} must be one whole number from {least:,} to {most:,}; got {value!r}.")
    return int(value)


def share(key: str, value: Any) -> float:
    if not _is_number(value) or not 0 < value < 1:
        raise InputError(f"{key} must be one number between 0 and 1, not {value!r}.")
    return float(value)


def distinct(key: str, values: Any) -> list[Any]:
    values = as_list(values)
    if not 0 < len(values) <= MAX_SWEEP:
        raise InputError(f"{key} needs from 1 to {MAX_SWEEP:,} values.")
    return [value for index, value in enumerate(values) if value not in values[:index]]


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _positive(key: str, value: Any) -> float | None:
    if value is not None and not (_is_number(value) and value > 0):
        raise InputError(f"{key} must be a positive number, not {value!r}.")
    return value


def _name(key: str, value: Any) -> str:
    name = _text(key, value)
    if not name or name[0] == "." or set(name) & set("/\\\0"):
        raise InputError(f"A study's name is also its folder's, so it cannot be '{name}'.")
    return name


def _text(key: str, value: Any) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{key} must be one text, not {value!r}. Put it in quotes.")
    return "" if value is None else str(value)


def _mapping(key: str, value: Any) -> dict[str, Any]:
    check_keys(f"key (in {key})", value, value)
    return {str(name): item for name, item in value.items()}


_CHECKS: dict[str, Any] = {
    "name": _name,
    **dict.fromkeys(("title", "aims", "estimands"), _text),
    "n": lambda key, values: distinct(key, [whole(key, n, 2, MAX_N) for n in as_list(values)]),
    "censoring": lambda key, values: distinct(key, [check_censoring(rate) for rate in as_list(values)]),
    "sweep": lambda key, sweep: {name: distinct(name, values) for name, values in _mapping(key, sweep).items()},
    "replicates": lambda key, value: whole(key, value, 1, MAX_REPLICATES),
    **dict.fromkeys(("min_replicates", "max_replicates"), lambda key, value: whole(key, value, 2, MAX_REPLICATES)),
    "seed": lambda key, value: whole(key, value, 0, 2**63),
    "primary": lambda key, value: typed(key, value, str),
    "alpha": share,
    **dict.fromkeys(("target_mcse", "timeout"), _positive),
    "labels": lambda key, labels: {name: _text(name, text) for name, text in _mapping(key, labels).items()},
    "plots": _mapping,
    "out": lambda key, value: os.path.expanduser(_text(key, value)),
    "n_jobs": lambda key, value: None if value in (None, -1) else whole(key, value, 1, MAX_JOBS),
}
