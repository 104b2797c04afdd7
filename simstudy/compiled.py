"""One decorator for every numba kernel.

Kernels that call each other share a file, because numba's cache only notices changes to the caller's.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

# Reordering sums lets loops vectorise. Infinities and NaN keep their meaning.
_OPTIONS: dict[str, Any] = {"fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy", "nogil": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    try:
        return njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # numba found no writable folder for its cache
        return njit(**_OPTIONS)(function)
