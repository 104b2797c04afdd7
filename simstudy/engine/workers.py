"""Worker processes on this machine. This module loads quickly, so that a command can start one before all else."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from simstudy.startup import collect_garbage_seldom

_spares: list["Worker"] = []


class Worker:
    """One process of joblib's loky. Its `Parallel` gives up everything when a worker dies; an executor need not."""

    def __init__(self) -> None:
        one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
        self._pool = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=one_thread)
        self._futures: list[Future] = []
        self.started = self._pool.submit(_warm_up)

    @classmethod
    def with_modules(cls, modules: Iterable[str]) -> "Worker":
        """The spare one, if there is one. It has `started` once it has imported these."""
        worker = _spares.pop() if _spares else cls()
        worker.started = worker._pool.submit(_load, sorted(modules))
        return worker

    @property
    def pending(self) -> int:
        self._futures = [future for future in self._futures if not future.done()]
        return len(self._futures)

    def submit(self, function: Callable[..., Any], argument: Any) -> Future:
        self._futures.append(self._pool.submit(function, argument))
        return self._futures[-1]

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)  # which finds its children with psutil


@contextmanager
def spare_worker() -> Iterator[None]:
    """Let a worker load its libraries on another core while this process loads its own."""
    if cpu_count() > 1:
        _spares.append(Worker())
    try:
        yield
    finally:
        dismiss_spare()


def dismiss_spare() -> None:
    while _spares:
        _spares.pop().close()


def _start(driver: int) -> None:
    """Leave Ctrl-C to the driver, and exit if the driver is killed."""

    def watch() -> None:
        while os.getppid() == driver or os.name == "nt":
            time.sleep(0.2)
        os._exit(1)

    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _warm_up() -> None:
    """Load what every task needs. numba loads most of itself when the first kernel is called."""
    from simstudy.scenarios.streams import streams

    _load(["simstudy.engine.task", "scipy.stats"])
    streams([()])


def _load(modules: list[str]) -> None:
    for name in modules:
        with suppress(ImportError):  # it was a name within a module
            import_module(name)
