"""What a result folder records about the run that made it, and what has changed since."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path
from typing import Any

from simstudy.config.catalogue import as_list
from simstudy.config.commands import setting
from simstudy.config.papers import paper_of
from simstudy.config.presentation import presentation_in
from simstudy.config.request import Request, load_study
from simstudy.config.specs import MemberSpec, ScenarioSpec
from simstudy.config.study import KEYS
from simstudy.engine.manifest import Manifest
from simstudy.engine.plan import Plan
from simstudy.plugins.code import Fingerprint
from simstudy.scenarios.schema import DESCRIPTIVE_KEYS

_NOT_IN_COMMANDS = ("n_jobs", "backend", "address")
_DIGEST = re.compile(r"[0-9a-f ]{20,}")


def member_name(member: MemberSpec) -> str:
    return f"{'scenario' if isinstance(member, ScenarioSpec) else 'method'} '{member.label}'"


def describe(plan: Plan, folder: Path) -> dict[str, Any]:
    """The parts of run.json that say where the results came from."""
    request = plan.request
    fingerprints = {member_name(member): member.fingerprint for member in plan.members}
    parts = {name: part for fingerprint in fingerprints.values() for name, part in fingerprint.items()}
    libraries = {name: part for name, part in parts.items() if name != "Python" and not _DIGEST.fullmatch(part)}
    paper = paper_of(request.path.stem) if request.path and request.is_built_in else None
    from_python = not request.source or any(member.code.objects for member in plan.members)
    name = request.path.stem if request.path and request.is_built_in else request.source
    own_file = request.path if request.path and not request.is_built_in else None
    return {
        "source": None if from_python else name,
        "overrides": {key: value for key, value in request.overrides.items() if key not in _NOT_IN_COMMANDS},
        "file": own_file and {"path": os.path.relpath(own_file, folder), "presentation": presentation_in(own_file)},
        "paper": paper and paper.name,
        "overridden": _departures(request) if paper else [],
        "versions": {"python": platform.python_version(), "simstudy": metadata.version("simstudy"), **libraries},
        "fingerprints": fingerprints,
    }


def _departures(request: Request) -> list[str]:
    """The overrides that make a paper's study another one. Running a part of it, or more replicates, does not."""
    own = load_study(str(request.path), {}).study
    study = request.study

    def departs(key: str) -> bool:
        group = key.partition(".")[0].removesuffix("s") + "s"
        if key in study.sweep:
            return any(value not in own.sweep.get(key, []) for value in study.sweep[key])
        if group in ("scenarios", "methods"):
            return any(getattr(own, group).get(label) != config for label, config in getattr(study, group).items())
        if key in ("n", "censoring"):
            return any(value not in getattr(own, key) for value in as_list(getattr(study, key)))
        return (
            key.removeprefix("study.").partition(".")[0] in ("alpha", "claims", "sweep")
            or key.partition(".")[0] not in KEYS
        )

    return [setting(key, value) for key, value in request.overrides.items() if departs(key.lstrip("+~"))]


def changes(earlier: Manifest, plan: Plan) -> dict[str, str]:
    """For each scenario and method that the earlier run had too, why its results cannot be used."""
    reasons = {}
    for member in plan.members:
        name = member_name(member)
        group = "scenarios" if isinstance(member, ScenarioSpec) else "methods"
        old_config = earlier["study"][group].get(member.label)
        if old_config is None:
            continue
        old = earlier["fingerprints"].get(name, member.fingerprint | {"simstudy": ""})
        changed = _changed_parts(old, member.fingerprint)
        if not changed and _effective(old_config) != _effective(getattr(plan.study, group)[member.label]):
            changed = ["its settings changed"]
        if changed:
            reasons[name] = "; ".join(changed)
    return reasons


def _changed_parts(old: Fingerprint, new: Fingerprint) -> list[str]:
    def change(part: str) -> str:
        if part == "simstudy":
            return "a part of simstudy that it uses changed"
        if part not in old or part not in new:
            return f"it {'now' if part in new else 'no longer'} uses {part}"
        return (
            f"{part} changed"
            if _DIGEST.fullmatch(new[part])
            else f"{part} went from version {old[part]} to {new[part]}"
        )

    return [change(part) for part in old | new if old.get(part) != new.get(part)]


def _effective(config: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in config.items() if key not in DESCRIPTIVE_KEYS}
