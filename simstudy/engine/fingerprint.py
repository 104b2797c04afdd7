"""Names for stored results and random streams, derived from content and never from position or clock."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parents[1]
NUMERICS = (
    "survival",
    "rules",
    "measures",
    "scenarios",
    "methods",
    "engine/task.py",
    "sharing.py",
    "compiled.py",
)
_DESCRIPTIVE = ("description", "origin", "assumptions")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(_canonical(parts)).encode()).hexdigest()[:20]


def config_digest(config: dict[str, Any], *context: Any) -> str:
    """Changes whenever the results could: with the config, its context or simstudy's own numerical code."""
    effective = {key: config[key] for key in sorted(config) if key not in _DESCRIPTIVE}
    return digest(effective, context, source_digest(*NUMERICS))


@cache
def source_digest(*parts: str) -> str:
    paths = [_PACKAGE / part for part in parts]
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    return digest([file.read_text(encoding="utf-8") for file in files if file.suffix in (".py", ".jinja")])


def seed_from(*names: Any) -> int:
    """128 bits for the stream with these names."""
    return int.from_bytes(hashlib.blake2b(repr(names).encode(), digest_size=16).digest())


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _canonical(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value
