"""A study's scenarios and methods: from names, paths, configs or Python objects, to a config for each label."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simstudy.config.catalogue import SUFFIXES, Config, as_list
from simstudy.config.composition import Composer
from simstudy.errors import InputError
from simstudy.plugins.code import object_name


class Member(NamedTuple):
    config: Config
    folders: list[Path]  # where its modules and files are looked for, its own first


def by_label(group: str, chosen: Any, own: Config) -> dict[str, Any]:
    """What to load for each label. A name that is one of the study's `own` labels means that entry."""
    if not chosen:
        raise InputError(f"A study needs at least one {group}: list them under `{group}s`.")
    if isinstance(chosen, dict):
        return {str(label): str(label) if entry is None else entry for label, entry in chosen.items()}
    entries = as_list(chosen)
    labelled = {_label(entry): own.get(entry) or entry for entry in entries if isinstance(entry, str)}
    if len(labelled) < len(entries):
        raise InputError(f"Each of the {group}s needs a label of its own. Write them as `label: config`.")
    return labelled


def load_member(
    group: str, label: str, entry: Any, composer: Composer, within: Sequence[Path], also: Sequence[str]
) -> Member:
    if not isinstance(entry, str | dict):
        raise InputError(f"The {group} '{label}' must be a name, a path or a config, not {entry!r}.")
    if isinstance(entry, str) and object_name(entry) != entry:
        entry = {"_target_": entry} if group == "method" else {"generator": {"_target_": entry}}
    own = Composer(list(composer.folders), composer.choices, composer.taken)
    config = own.load(group, entry, within, also)
    return Member({**config, "name": label} if group == "scenario" else config, own.folders)


def _label(source: str) -> str:
    if object_name(source) != source:
        return object_name(source)
    return Path(source).stem if source.endswith(SUFFIXES) else Path(source).name
