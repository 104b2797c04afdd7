"""Memoisation that lets the methods of one replicate share work without knowing of each other."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])


class _Call(NamedTuple):
    marks: list[Any]
    arguments: tuple[Any, ...]  # kept, so that no other object takes the identity of one
    result: Any


_calls: ContextVar[dict[Any, list[_Call]] | None] = ContextVar("calls", default=None)
_CALLS_KEPT = 8
_PLAIN = (int, float, str)


class sharing:
    """Within this block, a `shared` function runs once for equal arguments."""

    def __enter__(self) -> None:
        self._token = _calls.set({})

    def __exit__(self, *error: object) -> None:
        _calls.reset(self._token)


def shared(function: Function) -> Function:
    """Mark a pure function of positional arguments, whose result nobody modifies."""

    @wraps(function)
    def remembered(*arguments: Any) -> Any:
        memory = _calls.get()
        if memory is None:
            return function(*arguments)
        calls = memory.setdefault(function, [])
        marks = list(map(_mark, arguments))
        for call in calls:
            if call.marks == marks:
                return call.result
        result = function(*arguments)
        calls.insert(0, _Call(marks, arguments, result))
        del calls[_CALLS_KEPT:]
        return result

    return cast(Function, remembered)


def _mark(argument: Any) -> Any:
    """Numbers, text and arrays that could change are known by value, and anything else by identity."""
    if isinstance(argument, np.ndarray) and (argument.flags.writeable or argument.base is not None):
        return argument.shape, argument.dtype, argument.tobytes()
    return argument if isinstance(argument, _PLAIN) else [id(argument)]
