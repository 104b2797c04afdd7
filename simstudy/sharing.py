"""Memoisation that lets the methods of one replicate share work without knowing of each other."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

_calls: ContextVar[dict[Any, list[tuple[tuple, Any]]] | None] = ContextVar("calls", default=None)
_CALLS_KEPT = 8


@contextmanager
def sharing() -> Iterator[None]:
    """Within this block, a `shared` function runs once for equal arguments."""
    token = _calls.set({})
    try:
        yield
    finally:
        _calls.reset(token)


def shared(function: Function) -> Function:
    """Mark a pure function whose positional arguments and result nobody modifies afterwards."""

    @wraps(function)
    def remembered(*arguments: Any) -> Any:
        memory = _calls.get()
        calls = [] if memory is None else memory.setdefault(function, [])
        for earlier, result in calls:
            if all(map(_equal, earlier, arguments)):
                return result
        result = function(*arguments)
        calls[:] = [(arguments, result), *calls[: _CALLS_KEPT - 1]]
        return result

    return cast(Function, remembered)


def _equal(a: Any, b: Any) -> bool:
    """Arrays, numbers and text by value, and anything else by identity."""
    return a is b or (isinstance(a, np.ndarray | int | float | str) and np.array_equal(a, b))
