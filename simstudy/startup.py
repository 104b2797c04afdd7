"""Settings for a process that is simstudy's own: the command line, or a worker."""

import atexit
import gc

_ALLOCATIONS = 200_000  # between two searches for cycles; Python's default is 700


def collect_garbage_seldom() -> None:
    """Importing the scientific libraries makes millions of objects that stay, and searching them takes a second."""
    gc.set_threshold(_ALLOCATIONS)
    atexit.register(gc.freeze)
