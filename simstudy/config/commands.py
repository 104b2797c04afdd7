"""Writing overrides as the command line takes them."""

import re
import shlex
from typing import Any

from simstudy.config.overrides import DELETE, PLAIN_TEXT

_UNQUOTED = re.compile(r"(?!(?i:true|false|null|inf|nan)$)[A-Za-z_./][\w./*+-]*", re.ASCII)


def command(verb: str, source: str, overrides: dict[str, Any]) -> str:
    return shlex.join(["simstudy", verb, source, *(setting(key, value) for key, value in overrides.items())])


def setting(key: str, value: Any) -> str:
    if key.startswith(DELETE) and value is None:
        return key
    return f"{key}={value if key in PLAIN_TEXT else _word(value, sweeps=True)}"


def _word(value: Any, sweeps: bool = False) -> str:
    if isinstance(value, list):
        words = ",".join(map(_word, value))
        is_sweep = sweeps and value and not (len(value) == 1 and isinstance(value[0], list))
        return words if is_sweep else f"[{words}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_word(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str):
        return value if _UNQUOTED.fullmatch(value) else "'" + value.replace("'", "\\'") + "'"
    return "null" if value is None else str(value).lower()
