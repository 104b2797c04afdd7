"""Finding and reading the configs of a group: scenario, method, study or figure."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.errors import InputError, UnknownNameError

BUILT_IN = Path(str(files("simstudy.conf"))).resolve()
MAX_BYTES = 1_000_000
SUFFIXES = (".yaml", ".yml")

_NOT_INHERITED = ("name", "title", "origin", "claims")

Config = dict[str, Any]


def built_in(group: str) -> dict[str, Path]:
    return {path.stem: path for path in sorted((BUILT_IN / group).glob("*.yaml"))}


def is_built_in(path: Path) -> bool:
    return path.is_relative_to(BUILT_IN)


def find(
    group: str, name: str, folders: Sequence[Path], exclude: Sequence[Path] = (), also: Sequence[str] = ()
) -> Path:
    """A path as given, or else a name in the user's folders or, failing that, among the built-ins.

    `also` holds other valid names, to suggest if this one is unknown.
    """
    if name.endswith(SUFFIXES):
        places = [folder / name for folder in folders] or [Path(name)]
    else:
        name = name.removeprefix("/").removeprefix(f"{group}/")
        roots = [*(folder / sub for folder in folders for sub in ("", group)), BUILT_IN / group]
        places = [root / (name + suffix) for root in roots for suffix in SUFFIXES]
    for place in places:
        if place.is_file() and place.resolve() not in exclude:
            return place.resolve()
    own = [path for folder in folders for sub in ("", group) for path in (folder / sub).glob("*.y*ml")]
    if name.endswith(SUFFIXES):
        raise UnknownNameError.among(f"{group} file", name, [path.name for path in own])
    raise UnknownNameError.among(group, name, [*also, *built_in(group), *(path.stem for path in own)])


def read(path: Path) -> Config:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than a config may be ({MAX_BYTES:,} bytes).")
    try:
        config = OmegaConf.to_container(OmegaConf.create(path.read_text(encoding="utf-8-sig")))
    except (yaml.YAMLError, OmegaConfBaseException, UnicodeError, AssertionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold keys and values, not a list.")
    return config  # type: ignore[return-value]


def load(
    group: str,
    source: str | Config,
    folders: list[Path],
    within: tuple[Path, ...] = (),
    also: Sequence[str] = (),
) -> Config:
    """A named or inline config, merged over those in its Hydra `defaults` list.

    The folder of each user file joins `folders`, where later names and plug-ins are looked for.
    """
    if isinstance(source, str):
        path = find(group, source, folders, within, also)
        if not is_built_in(path) and path.parent not in folders:
            folders.insert(0, path.parent)
        source, within = read(path), (*within, path)
    own = {key: value for key, value in source.items() if key != "defaults"}
    defaults = source.get("defaults") or []
    if not isinstance(defaults, list) or not all(isinstance(entry, str) for entry in defaults):
        raise InputError(
            f"`defaults` must be a list of {group} names, such as [{next(iter(built_in(group)))}]."
        )
    config: Config = {}
    for entry in defaults if "_self_" in defaults else [*defaults, "_self_"]:
        parent = own if entry == "_self_" else load(group, entry.partition("@")[0], folders, within)
        config = merged(config, parent if entry == "_self_" else _heritable(parent, own))
    return config


def _heritable(parent: Config, child: Config) -> Config:
    """A parent's name, origin and claims are its own, and its law's parameters do not fit another law."""

    def replaced(key: str) -> bool:
        new = child.get(key)
        if key in ("survival", "censoring") and isinstance(new, dict):
            return "_target_" in new or new.get("law", None) not in (None, merged(parent[key], {}).get("law"))
        return key in ("scenarios", "methods") and new is not None

    return {k: v for k, v in parent.items() if k not in _NOT_INHERITED and not replaced(k)}


def merged(base: Any, update: Any) -> Any:
    """A fresh copy of `base` with `update` laid over it, key by key."""
    if not isinstance(update, dict):
        return update
    base = base if isinstance(base, dict) else {}
    return {key: merged(base.get(key), update[key] if key in update else base[key]) for key in base | update}


def resolved(config: Config) -> Config:
    """With `${key}` interpolations filled in from the same config."""
    if "${" not in repr(config):
        return config
    try:
        return OmegaConf.to_container(OmegaConf.create(config), resolve=True)  # type: ignore[return-value]
    except OmegaConfBaseException as error:
        raise InputError(f"Cannot fill in an interpolation: {str(error).splitlines()[0]}.") from None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
