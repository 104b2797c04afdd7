"""Finding and reading the configs of a group: scenario, method, study, figure or paper."""

from collections.abc import Sequence
from copy import deepcopy
from functools import lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from simstudy.errors import InputError, UnknownNameError

BUILT_IN = Path(str(files("simstudy.conf"))).resolve()
MAX_BYTES = 1_000_000
MAX_VALUES = 100_000  # once YAML's aliases are expanded
SUFFIXES = (".yaml", ".yml")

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
        config = _parse(path.read_text(encoding="utf-8-sig"))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply, or has an alias inside its own anchor.") from None
    except InputError as error:
        raise InputError(f"{path} {error}") from None
    except (yaml.YAMLError, OmegaConfBaseException, UnicodeError, AssertionError) as error:
        raise InputError(f"{path} is not valid YAML in UTF-8: {' '.join(str(error).split())}") from None
    if not isinstance(config, dict):
        raise InputError(f"{path} must hold keys and values, not a list.")
    return deepcopy(config)


@lru_cache(128)
def _parse(text: str) -> Any:
    if "&" in text and _expanded_size(yaml.compose(text, yaml.SafeLoader), {}) > MAX_VALUES:
        raise InputError(f"has aliases that expand to more than {MAX_VALUES:,} values.")
    return OmegaConf.to_container(OmegaConf.create(text))


def _expanded_size(node: Any, sizes: dict[int, int]) -> int:
    if id(node) not in sizes:
        children = node.value if isinstance(node, yaml.CollectionNode) else []
        values = (child[1] if isinstance(child, tuple) else child for child in children)
        sizes[id(node)] = 1 + sum(_expanded_size(value, sizes) for value in values)
    return sizes[id(node)]


def merged(base: Any, update: Any) -> Any:
    """A fresh copy of `base` with `update` laid over it, key by key."""
    if not isinstance(update, dict):
        return update
    base = base if isinstance(base, dict) else {}
    return {key: merged(base.get(key), update[key] if key in update else base[key]) for key in base | update}


def interpolated(config: Config, context: Config) -> Config:
    """With each `${key}` filled in from the config itself or, where it has no such key, from the context."""
    if "${" not in repr(config):
        return config
    try:
        whole = OmegaConf.create(context | config)
        values = {key: whole[key] for key in config}
        return {k: OmegaConf.to_container(v, resolve=True) if OmegaConf.is_config(v) else v for k, v in values.items()}
    except (OmegaConfBaseException, RecursionError) as error:
        raise InputError(f"Cannot fill in an interpolation: {str(error).splitlines()[0]}.") from None


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
