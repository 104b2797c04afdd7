"""What a result folder records about the run that made it."""

import platform
import shlex
from importlib import metadata
from pathlib import Path
from typing import Any

from simstudy.config.catalogue import is_built_in
from simstudy.config.study import RUN_KEYS, Request
from simstudy.engine.plan import Plan

_PACKAGES = ("simstudy", "numpy", "scipy", "numba", "scikit-learn", "lifelines", "pandas", "pyarrow")


def versions(plan: Plan) -> dict[str, str]:
    installed = {name: metadata.version(name) for name in _PACKAGES}
    return {"python": platform.python_version(), **installed, **plan.code.versions}


def command(request: Request) -> str:
    """The command that gives the same results. It leaves out the user's folders and cluster address."""
    source = Path(request.source or "STUDY.yaml")
    name = source.stem if is_built_in(source) else source.name if source.is_absolute() else str(source)
    settings = (f"{key}={_word(value)}" for key, value in request.overrides.items() if key not in RUN_KEYS)
    return shlex.join(["simstudy", "run", name, *settings])


def _word(value: Any, nested: bool = False) -> str:
    if isinstance(value, list):
        return ("[{}]" if nested else "{}").format(",".join(_word(item, True) for item in value))
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_word(item, True)}" for key, item in value.items()) + "}"
    if isinstance(value, str) and value.endswith((".yaml", ".yml")) and Path(value).is_absolute():
        return Path(value).name
    return "null" if value is None else getattr(value, "__name__", str(value))
