"""What a user asks for: a study's file or dict, with overrides, as one or more checked studies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from simstudy.config.catalogue import Config, as_list, find, interpolated, is_built_in, merged, read
from simstudy.config.claims import check_claims
from simstudy.config.composition import MEMBER_GROUPS, Composer
from simstudy.config.members import Member, by_label, load_member
from simstudy.config.overrides import ADD, DELETE, delete_path, set_path
from simstudy.config.plots import listed_figures
from simstudy.config.study import KEYS, YIELDING_KEYS, Study
from simstudy.errors import InputError, UnknownNameError, check_choice, check_keys
from simstudy.plugins.code import Codebase
from simstudy.scenarios.schema import check_layout

StudySource = str | Path | Config

_NESTED_KEYS = ("claims", "labels", "plots", "sweep")
_VARYING_KEYS = ("scenarios", "methods", "n", "censoring", "large_sample")  # between choices of a config group
_ONE_SCENARIO_METHODS = {True: ["Cox", "DRO"], False: ["CoxPH"]}  # by whether a rule can be learnt


@dataclass(frozen=True)
class Variant:
    """The study under one choice of its config groups. `choices` holds those that are swept."""

    study: Study
    helpers: Config  # keys that are there only to be interpolated
    folders: dict[tuple[str, str], list[Path]]  # by group and label
    choices: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    study: Study  # with the members, sizes and rates of every variant
    variants: list[Variant]
    source: str  # as it was given, or empty for a dict
    path: Path | None
    overrides: dict[str, Any]
    codebase: Codebase

    @property
    def is_built_in(self) -> bool:
        return self.path is not None and is_built_in(self.path)


def load_study(source: StudySource, overrides: dict[str, Any]) -> Request:
    """Read a built-in name, a YAML file or a dict. An override that is no study key joins the sweep."""
    codebase = Codebase()
    overrides = _plain(overrides, codebase)
    loader = _Loader(_plain(source, codebase), overrides)
    groups = loader.groups_in_use()
    swept = {key: as_list(value) for key, value in overrides.items() if key in groups}
    variants = [
        loader.variant({key: str(option) for key, option in zip(swept, options)}, groups)
        for options in product(*swept.values())
    ]
    study = _union([variant.study for variant in variants], swept)
    selectors: dict[str, list[str] | None] = dict.fromkeys(["n", "censoring", *study.sweep])
    for group in MEMBER_GROUPS:
        chosen_here = any(key.lstrip(ADD + DELETE).partition(".")[0] in (group, f"{group}s") for key in overrides)
        selectors[group] = None if chosen_here else list(getattr(study, f"{group}s"))
    check_claims(study.claims, selectors)
    listed_figures(study.plots)
    return Request(study, variants, "" if isinstance(source, dict) else str(source), loader.path, overrides, codebase)


def _describes_a_scenario(config: Config) -> bool:
    has_members = any(key.removesuffix("s") in MEMBER_GROUPS for key in map(str, config))
    return not has_members and any(key in config for key in ("survival", "generator", "parameters", "covariates"))


def _suits_rules(scenario: Config) -> bool:
    """Whether it has two arms, something to tailor them by, and times whose mean is finite."""
    check_layout(scenario)
    treatment = scenario.get("treatment")
    covariates = (scenario.get("covariates") or {}).values()
    has_visible = any(not (isinstance(covariate, dict) and covariate.get("hidden")) for covariate in covariates)
    has_two_arms = treatment is not None and "arms" not in treatment
    is_finite = "horizon" in scenario or "cured" not in (scenario.get("survival") or {})
    return has_two_arms and (has_visible or "resample" in scenario) and is_finite


class _Loader:
    def __init__(self, source: str | Config, overrides: dict[str, Any]) -> None:
        self.path: Path | None = None
        if isinstance(source, dict):
            self._config = source
        else:
            self.path = find("study", source, [Path.cwd()])
            self._config = read(self.path)
        self._paths: tuple[Path, ...] = (self.path,) if self.path else ()
        self._name = self.path.stem if self.path else "study"
        self._is_built_in = any(map(is_built_in, self._paths))
        self._folders = list(dict.fromkeys([*(p.parent for p in self._paths if not is_built_in(p)), Path.cwd()]))
        self._overrides = dict(overrides)
        self._add_groups()

    def _add_groups(self) -> None:
        """`+group=option` joins the defaults list, if there is such a file."""
        for key, option in list(self._overrides.items()):
            group = key.lstrip(ADD)
            is_file = isinstance(option, str) and any((f / group / f"{option}.yaml").is_file() for f in self._folders)
            if key.startswith(ADD) and is_file and group not in MEMBER_GROUPS:
                defaults = list(self._config.get("defaults") or [])
                defaults += ["_self_"] * ("_self_" not in defaults)
                self._config = {**self._config, "defaults": [*defaults, {group: self._overrides.pop(key)}]}

    def groups_in_use(self) -> set[str]:
        """The config groups, other than those of scenarios and methods, that an override could choose from."""
        composer = Composer(list(self._folders))
        config = self._composed(composer)
        for group in MEMBER_GROUPS:
            self._members(group, config, self._member_overrides(group), composer)
        return set(composer.taken) - set(MEMBER_GROUPS)

    def variant(self, choices: dict[str, str], groups: set[str]) -> Variant:
        composer = Composer(list(self._folders), choices)
        config = self._composed(composer)
        edits = {key: value for key, value in self._overrides.items() if key not in groups}
        members = {}
        for group in MEMBER_GROUPS:
            own_edits = self._member_overrides(group)
            members[group] = self._members(group, config, own_edits, composer)
            edits = {key: value for key, value in edits.items() if key not in own_edits}
            config[f"{group}s"] = {label: member.config for label, member in members[group].items()}
            config.pop(group, None)
        for scenario in config["scenarios"].values():
            check_layout(scenario)

        helpers = _take_helpers(config, edits)
        settings = _with_overrides({"name": self._name} | {k: v for k, v in config.items() if v is not None}, edits)
        study = Study.checked(_filled_in(settings, helpers))
        # A module may also lie beside any other of the study's files.
        everywhere = [folder for group in members.values() for member in group.values() for folder in member.folders]
        folders = {
            (group, label): list(dict.fromkeys([*member.folders, *everywhere]))
            for group in members
            for label, member in members[group].items()
        }
        swept = {key: option for key, option in choices.items() if len(as_list(self._overrides[key])) > 1}
        return Variant(study, helpers, folders, swept)

    def _composed(self, composer: Composer) -> Config:
        """The study's config, in which a `scenario` or `method` group has given each of its options a label."""
        defaults = self._config.get("defaults")
        entries = [entry for entry in defaults if isinstance(entry, dict)] if isinstance(defaults, list) else []
        listed = {key: as_list(options) for entry in entries for key, options in entry.items() if key in MEMBER_GROUPS}
        listed = {group: as_list(self._overrides.get(group, options)) for group, options in listed.items()}

        def compose(options: dict[str, str]) -> tuple[Config, dict[str, Any]]:
            own = Composer(
                composer.folders, composer.choices | {g: o for g, o in options.items() if g in self._overrides}
            )
            source = dict(self._config)
            if entries:
                source["defaults"] = [
                    {k: options.get(k, v) for k, v in e.items()} if e in entries else e for e in defaults or ()
                ]
            config = own.load("scenario" if _describes_a_scenario(source) else "study", source, self._paths)
            composer.taken |= own.taken
            return config, own.taken

        first = {group: options[0] for group, options in listed.items()}
        config = compose(first)[0]
        if "survival" in config or "generator" in config:  # a scenario's file, run as a study of its own
            return {"scenarios": {self._name: config}, "methods": _ONE_SCENARIO_METHODS[_suits_rules(config)]}
        for group in MEMBER_GROUPS:
            if group in listed:
                each = [compose(first | {group: option}) for option in listed[group]]
                chosen = {Path(taken[group]).stem: composed[group] for composed, taken in each}
                others = by_label(group, config[f"{group}s"], {}) if config.get(f"{group}s") else {}
                config[f"{group}s"] = chosen | others
                config[group] = _CHOSEN
            elif config.get(group) is not None and not config.get(f"{group}s"):
                entry = config.pop(group)
                config[f"{group}s"] = {composer.taken.get(group, group): entry} if isinstance(entry, dict) else entry
        return config

    def _member_overrides(self, group: str) -> dict[str, Any]:
        """Those that choose, add or remove whole members, as against setting a key in one."""
        pattern = rf"[+~]*{group}s?|[+~]+{group}s\.[^.]+|\+{group}s\.[^.]+\._target_"
        return {key: value for key, value in self._overrides.items() if re.fullmatch(pattern, key)}

    def _members(self, group: str, config: Config, edits: dict[str, Any], composer: Composer) -> dict[str, Member]:
        plural = f"{group}s"
        own = config[plural] if isinstance(config.get(plural), dict) else {}
        replacing = [plural, ADD + plural, 2 * ADD + plural] + [group] * (config.get(group) is not _CHOSEN)
        chosen = next((edits[key] for key in replacing if key in edits), config.get(plural))
        entries = by_label(group, chosen, own) if chosen or not edits else {}
        from_user = set(entries) if any(key in edits for key in replacing) else set()
        for key, value in edits.items():
            _, *path = key.split(".")
            if key.startswith(DELETE):
                for label in path or as_list(value):
                    check_choice(group, label, entries)
                    del entries[label]
            elif path or key.lstrip(ADD) == group != key:
                added = {path[0]: {path[1]: value} if path[1:] else value} if path else value
                entries |= by_label(group, added, own)
                from_user |= set(by_label(group, added, own))

        def load(label: str, entry: Any) -> Member:
            # A built-in study keeps its built-in members, whatever files the current folder holds.
            places = Composer([], composer.choices) if self._is_built_in and label not in from_user else composer
            member = load_member(group, label, entry, places, self._paths, list(own))
            return member._replace(folders=member.folders or list(self._folders))

        return {label: load(label, entry) for label, entry in by_label(group, entries, {}).items()}


_CHOSEN = object()  # in place of a group whose options have become members


def _take_helpers(config: Config, edits: dict[str, Any]) -> Config:
    """Remove and return the keys that are no study's, but that an interpolation uses. Any other is a mistake."""
    used = set(re.findall(r"\$\{(\w+)", repr((config, edits))))
    helpers = {key: config.pop(key) for key in list(config) if key not in KEYS and key in used}
    check_keys("study key", config, KEYS)
    return helpers


def _with_overrides(settings: Config, overrides: dict[str, Any]) -> Config:
    settings["sweep"] = settings.get("sweep") or {}
    parameters = {name for scenario in settings["scenarios"].values() for name in scenario.get("parameters") or {}}
    own_keys = set(KEYS) - (parameters & set(YIELDING_KEYS))
    check_keys("swept key", settings["sweep"], settings["sweep"])
    misplaced = set(settings["sweep"]) & own_keys
    if misplaced:
        raise InputError(f"Give {min(misplaced)} at the top of the study, not under `sweep`.")

    for full_key, value in overrides.items():
        key = full_key.lstrip(ADD + DELETE)
        path = key.removeprefix("study.").split(".")
        if full_key.startswith(DELETE):
            _delete(settings, key)
        elif key in parameters and key in own_keys:
            raise InputError(
                f"'{key}' is both a key of the study and a parameter of a scenario. "
                f"Write study.{key}= or scenario.parameters.{key}=."
            )
        elif key == "sweep":
            check_keys("swept key", value, value)
            settings["sweep"] = settings["sweep"] | value
        elif path[0] in _NESTED_KEYS and path[1:]:
            settings[path[0]] = merged({}, settings.get(path[0]) or {})
            set_path(settings, [path[0], ".".join(path[1:])] if path[0] in ("sweep", "labels") else path, value)
        elif key in own_keys or (key.startswith("study.") and len(path) == 1 and path[0] in KEYS):
            settings[path[0]] = value
        else:
            settings["sweep"] = settings["sweep"] | {key: value}

    given = {key.lstrip(ADD).removeprefix("study."): value for key, value in overrides.items()}
    if "replicates" in given:  # it is the cap beside a target, and otherwise replaces the file's target
        settings["target_mcse"] = given.get("target_mcse")
        if settings["target_mcse"]:
            settings["max_replicates"] = given.get("max_replicates", given["replicates"])
    for label in as_list(given.get("large_sample", [])):  # a parent study's may name methods that are not run
        check_choice("method (in large_sample)", label, settings["methods"])
    return settings


def _delete(settings: Config, key: str) -> None:
    """A key of the study, of the sweep, or of every scenario or method that has it."""
    group, *path = key.split(".")
    if group.removesuffix("s") in MEMBER_GROUPS:
        members = settings[f"{group.removesuffix('s')}s"]
        found = delete_path(members, path) or any([delete_path(member, path) for member in members.values()])  # noqa: C419
    else:
        found = delete_path(settings["sweep"], [key]) or (group != "name" and delete_path(settings, [group, *path]))
        found = found or any([delete_path(scenario, [group, *path]) for scenario in settings["scenarios"].values()])  # noqa: C419
    settings.setdefault("sweep", {})
    if not found:
        raise UnknownNameError.among("key to delete", key, [*settings, *settings["sweep"]])


def _filled_in(settings: Config, helpers: Config) -> Config:
    """With the study's own interpolations resolved. Those of its members wait for each cell."""
    own = {key: value for key, value in settings.items() if key not in ("scenarios", "methods", "sweep")}
    defaults = {key: getattr(Study, key) for key in KEYS if hasattr(Study, key)}
    single = {key: as_list(values)[0] for key, values in settings["sweep"].items() if len(as_list(values)) == 1}
    context = defaults | helpers | settings | {"scenario": next(iter(settings["scenarios"].values()))}
    for key, value in single.items():
        if key.partition(".")[0] in helpers or key.isidentifier():
            set_path(context, key.split("."), value)
    return settings | interpolated(own, context)


def _union(studies: Sequence[Study], swept: dict[str, list[Any]]) -> Study:
    first = studies[0]
    for study in studies:
        differing = [key for key in KEYS if key not in _VARYING_KEYS and getattr(study, key) != getattr(first, key)]
        if differing:
            raise InputError(
                f"The options of {', '.join(swept)} differ in `{differing[0]}`, so run them one at a time."
            )
    return replace(
        first,
        scenarios={label: config for study in studies for label, config in study.scenarios.items()},
        methods={label: config for study in studies for label, config in study.methods.items()},
        n=list(dict.fromkeys(n for study in studies for n in study.n)),
        censoring=list(dict.fromkeys(rate for study in studies for rate in study.censoring)),
        sweep={key: options for key, options in swept.items() if len(options) > 1} | first.sweep,
    )


def _plain(value: Any, codebase: Codebase) -> Any:
    """With Python's own types in place of numpy's, tuples, ranges and paths, and a placeholder for any object."""
    if isinstance(value, dict):
        return {key: _plain(item, codebase) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, codebase) for item in value]
    if isinstance(value, Path):
        return str(value)
    if type(value).__module__.startswith("omegaconf"):
        from omegaconf import OmegaConf

        return OmegaConf.to_container(value, resolve=True)
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    return value if value is None or isinstance(value, bool | int | float | str) else codebase.placeholder(value)
