"""Importing what a `_target_` names, and checking the settings that are given for it."""

import inspect
import pkgutil
import typing
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from simstudy.errors import InputError, UnknownNameError, check_choice

_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def import_target(target: Any) -> Any:
    """What an import path names. An object that was passed from Python stands for itself."""
    if not isinstance(target, str):
        return target
    module, _, name = target.rpartition(".")
    try:
        owner = pkgutil.resolve_name(module)
    except SystemExit:
        raise InputError(
            f"Importing {module} calls sys.exit. Put its script under `if __name__ == '__main__':`."
        ) from None
    except Exception as error:
        raise InputError(f"Cannot import the _target_ '{target}': {type(error).__name__}: {error}.") from None
    found = getattr(owner, name, None)
    if not callable(found) and not hasattr(found, "fit"):
        raise UnknownNameError.among(f"function or class in {module}", name, [n for n in dir(owner) if n[0] != "_"])
    return found


def named_parameters(target: Callable[..., Any], skip: int = 0) -> dict[str, inspect.Parameter]:
    """The target's settings. Its first `skip` arguments are not among them."""
    return {p.name: p for p in _parameters(target)[skip:] if p.kind not in _VARIADIC}


def takes(target: Callable[..., Any], name: str) -> bool:
    return name in named_parameters(target) or any(p.kind == p.VAR_KEYWORD for p in _parameters(target))


def check_arguments(
    owner: str, target: Callable[..., Any], given: Iterable[str], skip: int = 0, extra: Iterable[str] = ()
) -> None:
    """Refuse unknown and missing settings."""
    named = named_parameters(target, skip)
    if not any(p.kind == p.VAR_KEYWORD for p in _parameters(target)):
        for key in given:
            check_choice(f"setting of {owner}", key, dict.fromkeys([*named, *extra]))
    missing = [name for name, p in named.items() if p.default is p.empty and name not in given]
    if missing:
        raise InputError(f"{owner[0].upper()}{owner[1:]} needs a value for {', '.join(missing)}.")


def typed_settings(target: Callable[..., Any], settings: dict[str, Any]) -> dict[str, Any]:
    """Each setting as the type that the target declares. One whose default is True or False is a boolean."""
    types: dict[str, Any] = {name: bool for name, p in named_parameters(target).items() if isinstance(p.default, bool)}
    with suppress(NameError, TypeError):  # an annotation that exists only for type checkers
        types |= typing.get_type_hints(target.__init__ if isinstance(target, type) else target)  # type: ignore[misc]
    return {key: typed(key, value, types.get(key, Any)) for key, value in settings.items()}


def typed(name: str, value: Any, kind: Any) -> Any:
    """The value as that type, so that `no` is False and `1e3` a whole number. One value may stand for a list."""
    if kind is Any or value is None or not isinstance(value, bool | int | float | str | list | dict):
        return value
    if isinstance(value, bool) and kind in (int, float, float | None, int | None):
        raise InputError(f"{name} must be a number, not {str(value).lower()}.")
    try:
        return _validator(kind)(value)
    except ValueError as error:
        with suppress(ValueError):
            return _validator(kind)([value])
        reason = error.errors()[0]["msg"].replace("Input should", "It should")  # type: ignore[attr-defined]
        raise InputError(f"{name} cannot be {value!r}. {reason}.") from None


@lru_cache(256)
def _validator(kind: Any) -> Callable[[Any], Any]:
    from pydantic import ConfigDict, PydanticUserError, TypeAdapter

    try:
        return TypeAdapter(kind, config=ConfigDict(arbitrary_types_allowed=True)).validate_python
    except PydanticUserError:  # a dataclass, which brings a config of its own
        return TypeAdapter(kind).validate_python


def _parameters(target: Callable[..., Any]) -> list[inspect.Parameter]:
    # A wrapper's own signature counts, unless it only passes everything on.
    own = list(inspect.signature(target, follow_wrapped=False).parameters.values())
    if all(p.kind in _VARIADIC for p in own):
        return list(inspect.signature(target).parameters.values())
    return own
