"""The decorators of numba kernels."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.extending import is_jitted

from simstudy.digests import digest, digest_bytes

Function = Callable[..., Any]

# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_ANY_ORDER = {"reassoc", "contract", "nsz"}
_WITHIN_KERNELS = {"no_cpython_wrapper": True, "forceinline": True}


def kernel(function: Function) -> Function:
    """Compile a function on its first use, and keep the result on disk."""
    function.__qualname__ += _imported_kernels(function)
    try:
        return _compiled(function, cache=True)
    except RuntimeError:  # numba found no writable folder for its cache
        return _compiled(function)


def step(function: Function) -> Function:
    """A short part of a kernel, which is compiled into its callers. Python cannot call it."""
    return _compiled(function, **_WITHIN_KERNELS)


def exact_step(function: Function) -> Function:
    """A `step` whose arithmetic is done in the order written."""
    return _compiled(function, **_WITHIN_KERNELS, fastmath={"contract"})


def template(function: Function) -> Function:
    """A part of a kernel that takes another kernel as an argument. Only once it is inlined can its caller be kept."""
    return _compiled(function, inline="always")


def _compiled(function: Function, **options: Any) -> Function:
    defaults: dict[str, Any] = {"fastmath": _ANY_ORDER, "error_model": "numpy", "nogil": True, "no_cfunc_wrapper": True}
    return njit(**defaults | options)(function)


def _imported_kernels(function: Function) -> str:
    """A mark of the other files whose kernels this one's file imports, directly or not.

    numba keeps a kernel under its name, and notices changes only to the kernel's own file. So that this finds
    them, kernels are imported by name and not reached through their module.
    """
    files: set[str] = set()
    waiting = [function]
    while waiting:
        found = waiting.pop()
        if found.__code__.co_filename not in files:
            files.add(found.__code__.co_filename)
            waiting += [value.py_func for value in found.__globals__.values() if is_jitted(value)]
    others = sorted(map(_content, files - {function.__code__.co_filename}))
    return f"_{digest(others)}" if others else ""


@cache
def _content(path: str) -> str:
    return digest_bytes(Path(path).read_bytes())
