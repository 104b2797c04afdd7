"""Naming a fit that seems stuck, and stopping one that runs out of time."""

import faulthandler
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Self

from numba.core import event

from simstudy.errors import FitTimeout

SLOW_SECONDS = 15.0
_GRACE_SECONDS = 2.0
_named: set[str] = set()


class Watchdog:
    """With a `timeout`, an alarm interrupts the fit. If the fit is deaf to that, its whole worker exits."""

    def __init__(self, cell: str, timeout: float | None) -> None:
        self._cell = cell
        self._timeout = timeout
        self._current: tuple[str, int, float] | None = None
        self._done = threading.Event()

    def __enter__(self) -> Self:
        if self._timeout is None:
            threading.Thread(target=self._look_out, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()

    def watch(self, label: str, replicate: int, fit: Callable[..., Any], *arguments: Any) -> Any:
        """What the fit returns."""
        self._current = (label, replicate, time.monotonic())
        try:
            if self._timeout is None:
                return fit(*arguments)
            with _time_limit(self._timeout):
                return fit(*arguments)
        finally:
            self._current = None

    def _look_out(self) -> None:
        while not self._done.wait(1):
            current = self._current
            if current is None or current[0] in _named or time.monotonic() - current[2] < SLOW_SECONDS:
                continue
            _named.add(current[0])
            _announce(
                f"Method '{current[0]}' has spent {SLOW_SECONDS:g} s on replicate {current[1]} of {self._cell}. "
                "If it is stuck, stop the run and add timeout=SECONDS, which records such a fit as failed."
            )


def _announce(message: str) -> None:
    """A Dask worker forwards this to the user's terminal."""
    write = sys.modules["distributed"].print if "distributed" in sys.modules else print
    write(message, file=sys.stderr, flush=True)


class _TimeLimit(event.Listener):
    """Compiling a kernel happens once and is no fault of the fit's, so the clock starts again after it."""

    def __init__(self, seconds: float, nowhere: IO[str]) -> None:
        self._seconds = seconds
        self._nowhere = nowhere
        self._has_alarm = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        self._compiling = 0

    def start(self) -> None:
        last_moment = self._seconds + _GRACE_SECONDS * self._has_alarm
        faulthandler.dump_traceback_later(last_moment, exit=True, file=self._nowhere)
        if self._has_alarm:
            signal.signal(signal.SIGALRM, self._ring)
            signal.setitimer(signal.ITIMER_REAL, self._seconds)

    def stop(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        if self._has_alarm:
            signal.setitimer(signal.ITIMER_REAL, 0)

    def _ring(self, *signal_and_frame: Any) -> None:
        raise FitTimeout(f"it ran past the timeout of {self._seconds:g} s")

    def on_start(self, compilation: Any) -> None:
        self._compiling += 1
        self.stop()

    def on_end(self, compilation: Any) -> None:
        self._compiling -= 1
        if not self._compiling:
            self.start()


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    with open(os.devnull, "w") as nowhere:
        limit = _TimeLimit(seconds, nowhere)
        with event.install_listener("numba:compile", limit):
            limit.start()
            try:
                yield
            finally:
                limit.stop()
