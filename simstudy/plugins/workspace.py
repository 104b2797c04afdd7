"""The user's modules in some folders, imported by Python's own machinery and kept out of the interpreter's sight."""

import importlib
import importlib.util
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from simstudy.plugins import syntax
from simstudy.plugins.libraries import is_library, is_users
from simstudy.plugins.watching import Watch

_ONE_AT_A_TIME = threading.RLock()  # sys.modules and sys.path belong to the whole process
_WORKSPACES_KEPT = 16
_received: dict[str, "Workspace"] = {}


class Source(NamedTuple):
    path: str
    content: bytes
    is_package: bool

    def relative_path(self, name: str) -> Path:
        parts = name.split(".")
        return Path(*parts, "__init__.py") if self.is_package else Path(*parts[:-1], f"{parts[-1]}.py")


class Workspace:
    """While it is `active`, its modules are in `sys.modules` and its folders on `sys.path`.

    Two workspaces can each have a module of the same name. A workspace lives for one run, so an edited file
    is always imported afresh. Sent to a worker, it takes its sources along.
    """

    def __init__(self, folders: Sequence[Path | str]) -> None:
        self.token = uuid.uuid4().hex
        self.sources: dict[str, Source] = {}
        self.is_remote = False
        self.imports = Watch()  # of the files that are read while importing
        self._folders = list(map(str, folders))
        self._path: list[str] | None = None
        self._modules: dict[str, ModuleType] = {}
        self._snapshot: tempfile.TemporaryDirectory | None = None
        importlib.invalidate_caches()

    def include(self, name: str) -> dict[str, list[syntax.Statement]]:
        """The statements of this module and all that it imports, as far as they are the user's own."""
        found: dict[str, list[syntax.Statement]] = {}
        waiting = [name]
        while waiting:
            name = waiting.pop()
            source = None if name in found else self._source(name)
            if source is None:
                waiting += [name.rpartition(".")[0]] if "." in name and name not in found else []
                continue
            package = name if source.is_package else name.rpartition(".")[0]
            found[name] = syntax.statements(source.content, source.path, package)
            waiting += [package, *(imported for statement in found[name] for imported in statement.imports)]
        return found

    def _source(self, name: str) -> Source | None:
        spec = None if name in self.sources else self._find(name)
        if spec is not None:
            is_package = spec.submodule_search_locations is not None
            path = (
                Path(spec.origin)
                if spec.origin
                else Path(next(iter(spec.submodule_search_locations or ())), "__init__.py")
            )
            top_level = path.parent if is_package else path
            if path.suffix == ".py" and ("." in name or not is_library(name, str(top_level))):
                self.sources[name] = Source(str(path), path.read_bytes() if spec.origin else b"", is_package)
        return self.sources.get(name)

    def _find(self, name: str) -> ModuleSpec | None:
        parent, _, leaf = name.rpartition(".")
        if parent:
            package = self._source(parent)
            return (
                PathFinder.find_spec(leaf, [str(Path(package.path).parent)]) if package and package.is_package else None
            )
        if not name.isidentifier() or name in ("simstudy", "__main__") or name in sys.stdlib_module_names:
            return None
        with suppress(ValueError):  # the second finds a package that is installed in editable form
            return PathFinder.find_spec(name, [*self._folders, *sys.path]) or importlib.util.find_spec(name)
        return None

    @contextmanager
    def active(self) -> Iterator[None]:
        if not self.sources:
            yield
            return
        with _ONE_AT_A_TIME:
            hidden = {name: sys.modules.pop(name) for name in (*self.sources, *self._modules) if name in sys.modules}
            sys.modules.update(self._modules)
            known = len(sys.modules)
            outer_path = sys.path[:]
            sys.path[:] = self._path or [*self._folders, *outer_path]
            # A compiled copy would pass for its source if that were edited within the same second.
            wrote_bytecode = sys.dont_write_bytecode
            sys.dont_write_bytecode = True
            try:
                yield
            finally:
                sys.dont_write_bytecode = wrote_bytecode
                self._path = sys.path[:]
                sys.path[:] = outer_path
                if len(sys.modules) > known:
                    new = list(sys.modules.items())[known:]
                    self._modules |= {name: module for name, module in new if _is_from_users_file(module)}
                for name in self._modules:
                    sys.modules.pop(name, None)
                sys.modules.update(hidden)

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self.token, self._folders, self.sources)


def _is_from_users_file(module: ModuleType) -> bool:
    has_place = getattr(module, "__file__", None) or getattr(module, "__path__", None)
    return bool(has_place) and module.__name__ not in ("__main__", "__mp_main__") and is_users(module)


def _receive(token: str, folders: list[str], sources: dict[str, Source]) -> Workspace:
    """In a worker. It imports the driver's own files if it sees them unchanged, and otherwise copies of them."""
    with _ONE_AT_A_TIME:
        if token not in _received:
            roots = {
                str(Path(source.path).parents[len(source.relative_path(name).parts) - 1])
                for name, source in sources.items()
            }
            workspace = Workspace([*folders, *sorted(roots - set(folders))])
            workspace.token = token
            workspace.sources = sources
            workspace.is_remote = True
            if not all(map(_is_on_disk, sources.values())):
                _write_snapshot(workspace)
            _received[token] = workspace
            for earlier in list(_received)[:-_WORKSPACES_KEPT]:
                del _received[earlier]
        return _received[token]


def _is_on_disk(source: Source) -> bool:
    path = Path(source.path)
    return path.read_bytes() == source.content if path.is_file() else not source.content and path.parent.is_dir()


def _write_snapshot(workspace: Workspace) -> None:
    workspace._snapshot = tempfile.TemporaryDirectory(prefix="simstudy-")
    workspace._folders.insert(0, workspace._snapshot.name)
    for name, source in list(workspace.sources.items()):
        path = workspace._snapshot.name / source.relative_path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(source.content)
        workspace.sources[name] = source._replace(path=str(path))
