"""A study: its scenarios, methods, sizes and claims, with overrides applied and every value checked."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from simstudy.config.catalogue import SUFFIXES, Config, as_list, find, is_built_in, load, resolved
from simstudy.config.claims import check_claims
from simstudy.config.overrides import MAX_SWEEP
from simstudy.config.plugins import IN_MEMORY
from simstudy.errors import InputError, check_choice, check_keys

MAX_N = 10_000_000
MAX_REPLICATES = 10_000_000
MAX_JOBS = 1_024


@dataclass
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
    target_mcse: float | None = None
    min_replicates: int = 50
    max_replicates: int = 10_000
    large_sample: list[str] = field(default_factory=list)
    claims: dict[str, Config] = field(default_factory=dict)
    # Where and how it runs, which never changes a result.
    out: str = "."
    n_jobs: int | None = None
    backend: str = "local"
    address: str | None = None

    def __post_init__(self) -> None:
        self.name, self.out = str(self.name), os.path.expanduser(self.out)
        if not self.name or self.name[0] == "." or set(self.name) & set("/\\\0"):
            raise InputError(f"A study's name is also its folder's, so it cannot be '{self.name}'.")
        self.n = _distinct("n", [_whole("n", n, 2, MAX_N) for n in as_list(self.n)])
        self.censoring = _distinct("censoring", [check_censoring(rate) for rate in as_list(self.censoring)])
        self.sweep = {key: _distinct(key, as_list(values)) for key, values in self.sweep.items()}
        self.replicates = _whole("replicates", self.replicates, 1, MAX_REPLICATES)
        self.max_replicates = _whole("max_replicates", self.max_replicates, 2, MAX_REPLICATES)
        self.min_replicates = min(
            _whole("min_replicates", self.min_replicates, 2, MAX_REPLICATES), self.max_replicates
        )
        self.seed = _whole("seed", self.seed, 0, 2**63)
        if self.target_mcse is not None and not (_is_number(self.target_mcse) and self.target_mcse > 0):
            raise InputError(f"target_mcse must be a positive number, not {self.target_mcse!r}.")
        self.n_jobs = None if self.n_jobs in (None, -1) else _whole("n_jobs", self.n_jobs, 1, MAX_JOBS)
        check_choice("backend", self.backend, ("local", "dask"))
        if (self.backend == "dask") != (self.address is not None):
            raise InputError(
                "backend=dask and address=SCHEDULER go together, as in address=tcp://127.0.0.1:8786."
            )
        self.large_sample = [label for label in as_list(self.large_sample) if label in self.methods]


KEYS = tuple(f.name for f in fields(Study))
RUN_KEYS = ("out", "n_jobs", "backend", "address")


@dataclass
class Request:
    """A study, with what was asked for and where the user's files are."""

    study: Study
    source: str
    overrides: dict[str, Any]
    folders: list[Path]
    objects: dict[str, bytes]


def load_study(source: str | Path | Config, overrides: dict[str, Any]) -> Request:
    """Read a built-in name, a YAML file or a dict. An override that is no study key joins the sweep."""
    folders, objects = [Path.cwd()], dict[str, bytes]()
    overrides = {key: _native(value) for key, value in overrides.items()}
    paths: tuple[Path, ...]
    if isinstance(source, dict):
        config, name, paths = load("study", _native(source), folders), "study", ()
    else:
        paths = (find("study", str(source), folders),)
        config, name = load("study", str(paths[0]), folders), paths[0].stem
    if "survival" in config:  # a scenario's file, run as a study of its own
        config = {
            "scenarios": {name: config},
            "methods": ["Cox", "DRO"] if "treatment" in config else ["CoxPH"],
        }
    check_keys("study key", config, KEYS)

    sweep = config.get("sweep") or {}
    for keys in (sweep, overrides.get("sweep", {})):
        check_keys("swept key", keys, keys)
    if misplaced := set(sweep) & set(KEYS):
        raise InputError(f"Give {min(misplaced)} at the top of the study, not under `sweep`.")
    settings = {"name": name, **{key: value for key, value in config.items() if value is not None}}
    settings |= {key: value for key, value in overrides.items() if key in KEYS}
    settings["sweep"] = (
        sweep | overrides.get("sweep", {}) | {k: v for k, v in overrides.items() if k not in KEYS}
    )
    if "replicates" in overrides:  # it is the cap beside a target, and otherwise replaces the file's target
        settings["target_mcse"] = overrides.get("target_mcse")
        if settings["target_mcse"]:
            settings["max_replicates"] = overrides.get("max_replicates", overrides["replicates"])
    for group, key in (("scenario", "scenarios"), ("method", "methods")):
        own = config[key] if isinstance(config.get(key), dict) else {}
        # A built-in study keeps its built-in members, whatever files the current folder holds.
        places = [] if any(map(is_built_in, paths)) and key not in overrides else folders
        members = _members(group, settings.get(key), own, objects)
        settings[key] = {
            label: resolved(load(group, entry, places, paths, also=list(own)))
            for label, entry in members.items()
        }
    settings["scenarios"] = {
        label: {**entry, "name": label} for label, entry in settings["scenarios"].items()
    }
    for label in as_list(
        overrides.get("large_sample", [])
    ):  # a parent study's may name methods that are not run
        check_choice("method (in large_sample)", label, settings["methods"])
    study = Study(**{**settings, "out": str(settings.get("out", "."))})
    selectors: dict[str, list[str] | None] = dict.fromkeys(["n", "censoring", *study.sweep])
    selectors |= {
        key[:-1]: None if key in overrides else list(settings[key]) for key in ("scenarios", "methods")
    }
    check_claims(study.claims, selectors)
    return Request(study, "" if isinstance(source, dict) else str(source), overrides, folders, objects)


def _members(group: str, chosen: Any, own: Config, objects: dict[str, bytes]) -> dict[str, Any]:
    """What to load for each label, from names, paths, configs or functions. A study's `own` labels come first."""
    if not chosen:
        raise InputError(f"A study needs at least one {group}: list them under `{group}s`.")
    if not isinstance(chosen, dict):
        entries = as_list(chosen)
        chosen = {
            e.__name__ if callable(e) else _label(str(e)): own.get(e, e) if isinstance(e, str) else e
            for e in entries
        }
        if len(chosen) < len(entries) or any(isinstance(entry, dict) for entry in entries):
            raise InputError(f"Each of the {group}s needs a label of its own. Write them as `label: config`.")
    members = {}
    for label, entry in chosen.items():
        entry = {"_target_": entry} if callable(entry) else str(label) if entry is None else entry
        if not isinstance(entry, str | dict):
            raise InputError(f"The {group} '{label}' must be a name, a path or a config, not {entry!r}.")
        members[str(label)] = _with_named_targets(entry, objects)
    return members


def _with_named_targets(entry: Any, objects: dict[str, bytes]) -> Any:
    if not isinstance(entry, dict):
        return entry
    return {
        key: _name_target(value, objects) if callable(value) else _with_named_targets(value, objects)
        for key, value in entry.items()
    }


def _name_target(target: Callable[..., Any], objects: dict[str, bytes]) -> str:
    """An import path for a function or class. One with no module of its own travels by value, in memory."""
    import hashlib

    import cloudpickle

    module, name = getattr(target, "__module__", "__main__"), getattr(target, "__qualname__", "<>")
    if module != "__main__" and "<" not in name:
        return f"{module}.{name}"
    data = cloudpickle.dumps(target)
    objects[name := f"f{hashlib.sha256(data).hexdigest()[:16]}"] = data
    return f"{IN_MEMORY}.{name}"


def check_censoring(rate: Any) -> float | None:
    if rate is None:
        return None
    if not _is_number(rate) or not 0 <= rate < 1:
        percent = f" For {rate:g}%, write {rate / 100:g}." if _is_number(rate) and 1 < rate < 100 else ""
        raise InputError(
            f"censoring is a proportion, from 0 up to but not including 1; got {rate!r}.{percent}"
        )
    return float(rate)


def _label(source: str) -> str:
    return Path(source).stem if source.endswith(SUFFIXES) else Path(source).name


def _native(value: Any) -> Any:
    """With Python's own types in place of numpy's, tuples, ranges and paths."""
    if isinstance(value, dict):
        return {key: _native(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_native(item) for item in value]
    return str(value) if isinstance(value, Path) else value.tolist() if hasattr(value, "tolist") else value


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _whole(key: str, value: Any, least: int, most: int) -> int:
    if (
        not _is_number(value)
        or not (isinstance(value, Integral) or value == int(value))
        or not least <= value <= most
    ):
        raise InputError(f"{key} must be one whole number from {least:,} to {most:,}; got {value!r}.")
    return int(value)


def _distinct(key: str, values: list[Any]) -> list[Any]:
    if not 0 < len(values) <= MAX_SWEEP:
        raise InputError(f"{key} needs from 1 to {MAX_SWEEP:,} values.")
    return [value for index, value in enumerate(values) if value not in values[:index]]
