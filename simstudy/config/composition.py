"""Following a config's `defaults` list.

Entries that name a group are Hydra's. A bare name starts from another config of the same kind, with rules that
Hydra has no way to state: a parent's name and claims are its own, and its law's parameters do not fit another law.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simstudy.config import hydra_groups
from simstudy.config.catalogue import Config, built_in, find, is_built_in, merged, read
from simstudy.errors import InputError
from simstudy.scenarios.schema import STAGE_KEYS

MEMBER_GROUPS = ("scenario", "method")
_NOT_INHERITED = ("name", "title", "origin", "claims")
_SELF = "_self_"


@dataclass
class Composer:
    """`folders` grows by the folder of each user file that is read, and `taken` by each group's option."""

    folders: list[Path]
    choices: dict[str, str] = field(default_factory=dict)
    taken: dict[str, Any] = field(default_factory=dict)

    def load(self, group: str, source: str | Config, within: Sequence[Path] = (), also: Sequence[str] = ()) -> Config:
        """A named or inline config. `within` holds the files that are being read, which it cannot be one of."""
        if isinstance(source, str):
            path = find(group, source, self.folders, within, also)
            if not is_built_in(path):
                self.folders[:] = [path.parent, *(folder for folder in self.folders if folder != path.parent)]
            return self.load(group, read(path), (*within, path))
        defaults = source.get("defaults") or []
        if not isinstance(defaults, list) or not all(isinstance(entry, str | dict) for entry in defaults):
            raise InputError(
                f"`defaults` must be a list of names, such as [{next(iter(built_in(group)))}], or of groups."
            )
        defaults = defaults if _SELF in defaults else [*defaults, _SELF]
        own = {key: value for key, value in source.items() if key not in ("defaults", "hydra")}
        groups = [entry for entry in defaults if entry == _SELF or _names_a_group(entry, group)]
        if groups != [_SELF]:
            own = self._compose(group, own, groups)

        config: Config = {}
        for entry in defaults:
            if entry == _SELF:
                config = merged(config, own)
            elif entry not in groups:
                config = merged(config, _heritable(self.load(group, entry.partition("@")[0], within), own))
        return config

    def _compose(self, group: str, own: Config, entries: list[Any]) -> Config:
        """A member's groups can be chosen as `survival=x` or as `scenario/survival=x`."""
        choices = {key.removeprefix(f"{group}/"): option for key, option in self.choices.items()}
        entries = [_as_first_choice(entry, entries) for entry in entries]
        named = [item for entry in entries if isinstance(entry, dict) for item in entry.items()] + list(choices.items())
        # Hydra finds an option in its group's folder, but a scenario or method may also lie beside the study.
        extra = {}
        for key, option in named:
            member = key.split()[-1].strip("/").partition("@")[0]
            if group == "study" and member in MEMBER_GROUPS and isinstance(option, str):
                extra[member, option] = Composer(self.folders, self.choices, self.taken).load(member, option)
        config, taken = hydra_groups.compose({"defaults": entries, **own}, self.folders, choices, extra)
        self.taken |= taken | {f"{group}/{key}": option for key, option in taken.items()}
        return config


def _names_a_group(entry: Any, own_group: str) -> bool:
    if isinstance(entry, dict):
        return True
    folder = entry.strip("/").partition("/")[0]
    return "/" in entry.strip("/") and folder != own_group and folder in (*STAGE_KEYS, *MEMBER_GROUPS)


def _as_first_choice(entry: Any, entries: list[Any]) -> Any:
    """Hydra sees one file of a family at a time, so a child's `override` of its parent's group is a plain choice."""
    if not isinstance(entry, dict):
        return entry
    chosen = {key for other in entries if isinstance(other, dict) for key in other}
    return {
        key if key.removeprefix("override ") in chosen else key.removeprefix("override "): option
        for key, option in entry.items()
    }


def _heritable(parent: Config, child: Config) -> Config:
    def replaced(key: str) -> bool:
        new = child.get(key)
        if key in ("survival", "censoring") and isinstance(new, dict):
            return "_target_" in new or new.get("law") not in (None, merged(parent[key], {}).get("law"))
        return key in ("scenarios", "methods") and (new is not None or child.get(key[:-1]) is not None)

    return {key: value for key, value in parent.items() if key not in _NOT_INHERITED and not replaced(key)}
