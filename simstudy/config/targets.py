"""Importing what a `_target_` names, and checking the arguments given for it."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable
from typing import Any

from simstudy.errors import InputError, UnknownNameError, check_choice


def import_target(target: str) -> Callable[..., Any]:
    module, _, name = str(target).rpartition(".")
    try:
        owner = pkgutil.resolve_name(module)
    except Exception as error:
        raise InputError(f"Cannot import the _target_ '{target}': {type(error).__name__}: {error}.") from None
    if not callable(getattr(owner, name, None)):
        raise UnknownNameError.among(
            f"function or class in {module}", name, [n for n in dir(owner) if n[0] != "_"]
        )
    return getattr(owner, name)


def check_arguments(
    owner: str, target: Callable[..., Any], given: Iterable[str], skip: int = 0, extra: Iterable[str] = ()
) -> None:
    """Refuse unknown and missing settings. The first `skip` arguments are not settings."""
    parameters = list(inspect.signature(target).parameters.values())[skip:]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    if not any(p.kind == p.VAR_KEYWORD for p in parameters):
        for key in given:
            check_choice(f"setting of {owner}", key, [*(p.name for p in named), *extra])
    if missing := [p.name for p in named if p.default is p.empty and p.name not in given]:
        raise InputError(f"{owner[0].upper()}{owner[1:]} needs a value for {', '.join(missing)}.")
