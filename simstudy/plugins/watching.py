"""Noting the files that a user's code reads, or hands to another program such as R."""

import hashlib
import importlib.util
import os
import shlex
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from simstudy.errors import InputError, RunError
from simstudy.plugins import syntax
from simstudy.plugins.libraries import in_installation

_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/usr/share/")
_WRITING = os.O_WRONLY | os.O_RDWR
_CLOCK_SLACK = 10_000_000  # in nanoseconds: a file's time can lag the clock by a tick

_watching = threading.local()

Files = dict[str, str | None]  # each path's digest, or None if it is gone


class Watch:
    """The inputs of one piece of code. A file that it writes, or that is written while it runs, is no input."""

    def __init__(self) -> None:
        self._noticed: dict[str, int] = {}  # with the time at which the code was started
        self._written: set[str] = set()
        self._inputs: dict[str, tuple[tuple[int, int], str | None]] = {}
        self._started = 0

    @contextmanager
    def on(self) -> Iterator[None]:
        _install_hook()
        outer = getattr(_watching, "watch", None)
        self._started = time.time_ns()
        _watching.watch = self
        try:
            yield
        finally:
            _watching.watch = outer

    def notice(self, path: Any, writing: bool) -> None:
        if isinstance(path, str | bytes | os.PathLike):
            absolute = os.path.abspath(os.fsdecode(path))
            if writing:
                self._written.add(absolute)
            else:
                self._noticed.setdefault(absolute, self._started)

    def files(self, covered: Iterable[str] = ()) -> Files:
        """Every input so far, but those that are `covered` in another way."""
        for path, started in self._noticed.items():
            source = _source_of(path)
            if source in self._inputs or path in self._written or source in covered or not _is_input(source):
                continue
            state = _state(source)
            if state[0] >= started - _CLOCK_SLACK:
                self._written.add(path)
            else:
                self._inputs[source] = (state, file_digest(source))
        self._noticed.clear()
        inputs = {path: found for path, found in self._inputs.items() if path not in self._written}
        for path, (state, content) in inputs.items():
            if _state(path) != state and file_digest(path) not in (content, None):
                raise RunError(f"{path} changed during the run. Run it again, so that every replicate uses the same.")
        return {path: content for path, (_, content) in inputs.items()}


def file_digests(paths: Iterable[str]) -> Files:
    return {path: file_digest(path) for path in paths}


def file_digest(path: str) -> str | None:
    try:
        if path.endswith(".py"):
            with suppress(InputError):
                return syntax.digest_of(syntax.statements(Path(path).read_bytes(), path, ""))
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:20]
    except OSError:
        return None


def _source_of(path: str) -> str:
    """For a compiled module, its source."""
    with suppress(ValueError):
        return importlib.util.source_from_cache(path) if path.endswith(".pyc") else path
    return path


def _is_input(path: str) -> bool:
    is_cache = any(part in (".cache", "__pycache__") or part.endswith("-info") for part in Path(path).parts)
    return os.path.isfile(path) and not (is_cache or path.startswith(_SYSTEM) or in_installation(Path(path)))


def _state(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


@cache
def _install_hook() -> None:
    """Python cannot remove an audit hook, but this one does nothing unless a watch is on in the same thread."""
    sys.addaudithook(_hook)


def _hook(event: str, arguments: tuple) -> None:
    if event not in ("open", "subprocess.Popen", "os.system"):
        return
    watch = getattr(_watching, "watch", None)
    if watch is None:
        return
    with suppress(ValueError, TypeError, OSError):  # noting a file must never break the code that uses it
        if event == "open":
            watch.notice(arguments[0], bool(arguments[2] & _WRITING))
            return
        command, folder = (arguments[1], arguments[2]) if event == "subprocess.Popen" else (arguments[0], None)
        for argument in command if isinstance(command, list | tuple) else [command]:
            text = os.fsdecode(argument)
            watch.notice(os.path.join(folder or "", text), False)
            for word in shlex.split(text):
                watch.notice(os.path.join(folder or "", word.rpartition("=")[2]), False)
