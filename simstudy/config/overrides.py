"""`key=value` overrides, in Hydra's grammar."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from typing import Any

from simstudy.config.catalogue import Config
from simstudy.errors import InputError

MAX_SWEEP = 1_000
ADD, DELETE = "+", "~"
PLAIN_TEXT = ("out", "address")


def parse_overrides(words: Iterable[str]) -> dict[str, Any]:
    """The values by key, which keeps any leading + or ~. A sweep (`n=100,200` or `n=range(1,5)`) becomes a list."""
    overrides: dict[str, Any] = {}
    for word in words:
        key, _, text = word.partition("=")
        bare = key.lstrip(ADD + DELETE)
        if not bare or not (text or key.startswith(DELETE)):
            raise InputError(f"Expected key=value, such as n=100,200, but got '{word}'.")
        if key in overrides:
            raise InputError(f"'{key}' is given twice. To sweep it, write {key}=first,second.")
        overrides[key] = (text or None) if bare in PLAIN_TEXT or not text else _value(key, text)
    return overrides


def _value(key: str, text: str) -> Any:
    from hydra.core.override_parser.overrides_parser import OverridesParser
    from hydra.core.override_parser.types import RangeSweep, Transformer
    from hydra.errors import HydraException

    try:
        override = OverridesParser.create().parse_overrides([f"key={text}"])[0]
    except HydraException:
        return text  # an expression or a path, which Hydra would want in quotes
    value = override.value()
    if isinstance(value, RangeSweep):
        return _range(key, value.start, value.stop, value.step)
    if not override.is_sweep_override():
        return _plain(value)
    if not override.is_choice_sweep():
        raise InputError(f"In {key}={text}, list the values, or give them as range(start,stop,step).")
    return [_plain(item) for item in islice(override.sweep_iterator(Transformer.identity), MAX_SWEEP + 1)]


def _range(key: str, *bounds: Any) -> list[Any]:
    """In decimal, so that rounding never lets the end in."""
    start, stop, step = (Decimal(str(bound)) for bound in bounds)
    if not step or not all(bound.is_finite() for bound in (start, stop, step)):
        raise InputError(f"The range of {key} needs finite bounds, and a step that is not 0.")
    kind = int if all(isinstance(bound, int) for bound in bounds) else float
    values = (start + k * step for k in range(MAX_SWEEP + 1))
    return [kind(value) for value in values if (stop - value) * step > 0]


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return getattr(value, "text", value)


def set_path(config: Config, path: list[str], value: Any) -> None:
    owner: Any = config
    for depth, key in enumerate(path):
        index: Any = int(key) if isinstance(owner, list) and key.isdigit() and int(key) < len(owner) else key
        if not isinstance(owner, dict) and not isinstance(index, int):
            raise InputError(f"Cannot set {'.'.join(path)}: {path[depth - 1]} has no key '{key}'.")
        if depth == len(path) - 1:
            owner[index] = value
        elif isinstance(owner, dict) and owner.get(index) is None:
            owner[index] = {}
        owner = owner[index]


def delete_path(config: Any, path: list[str]) -> bool:
    """Whether there was such a key."""
    for key in path[:-1]:
        config = config.get(key) if isinstance(config, dict) else None
    found = isinstance(config, dict) and path[-1] in config
    if found:
        del config[path[-1]]
    return found
