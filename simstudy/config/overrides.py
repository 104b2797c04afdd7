"""`key=value` overrides: Hydra's grammar, and where each key lands."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from simstudy.config.catalogue import Config
from simstudy.errors import InputError
from simstudy.scenarios.schema import SCENARIO_KEYS

MAX_SWEEP = 1_000


def parse_overrides(words: Iterable[str]) -> dict[str, Any]:
    """The values by key. A sweep (`n=100,200` or `n=range(100,500,100)`) becomes a list."""
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import Transformer
    from hydra.errors import HydraException

    parser, overrides = OverridesParser.create(), dict[str, Any]()
    for word in words:
        key, equals, text = word.lstrip("+").partition("=")
        if not equals or not key or not text:
            raise InputError(f"Expected key=value, such as n=100,200, but got '{word}'.")
        if key in overrides:
            raise InputError(f"'{key}' is given twice. To sweep it, write {key}=first,second.")
        try:
            override = parser.parse_overrides([f"key={text}"])[0]
            if override.is_sweep_override():
                values = list(islice(override.sweep_iterator(Transformer.identity), MAX_SWEEP + 1))
                overrides[key] = [_plain(value) for value in values]
            else:
                overrides[key] = _plain(override.value())
        except HydraException:
            overrides[key] = text  # an expression or a path, which Hydra would want in quotes
        if key in ("out", "address"):
            overrides[key] = text
    return overrides


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(f"{value:.12g}")  # range() leaves 0.30000000000000004
    return getattr(value, "text", value)


def set_scenario_key(config: Config, key: str, value: Any) -> bool:
    """Set a parameter, `rho2`, `horizon` or a dotted path. Returns whether the scenario has such a key."""
    path = key.split(".")
    if key in (config.get("parameters") or {}):
        path = ["parameters", key]
    elif path[0] not in SCENARIO_KEYS or (
        path[0] == "parameters" and path[-1] not in config.get("parameters", {})
    ):
        return False
    set_path(config, path, value)
    return True


def set_path(config: Config, path: list[str], value: Any) -> None:
    for key in path[:-1]:
        if config.get(key) is None:
            config[key] = {}
        config = config[key]
        if not isinstance(config, dict):
            raise InputError(f"Cannot set {'.'.join(path)}: {key} has no keys.")
    config[path[-1]] = value
