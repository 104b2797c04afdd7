"""Keeping two runs out of the same folder."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def locked(folder: Path, say: Callable[[str], None]) -> Iterator[None]:
    """Most systems free the lock if this process is killed. Where they cannot, its file is left behind."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Another run is using {folder}. Waiting for it to finish. If there is none, delete {lock.lock_file}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
