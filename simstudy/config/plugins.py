"""The user's own Python files, carried as text.

Every worker runs exactly the text that was fingerprinted, whether or not it shares the driver's disk, and
even if the file is edited meanwhile.
"""

import ast
import hashlib
import importlib.util
import linecache
import site
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from simstudy.errors import InputError

IN_MEMORY = "simstudy_in_memory"  # the module of functions passed from a script or notebook
_LIBRARIES = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
_active: dict[str, Any] = {}


@dataclass
class Code:
    """The source of each local module that a config's `_target_`s name or import."""

    sources: dict[str, tuple[str, bytes]] = field(default_factory=dict)  # module: (path, source)
    objects: dict[str, bytes] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # of the installed packages that targets name

    @classmethod
    def collect(cls, config: Any, folders: Sequence[Path], objects: dict[str, bytes] | None = None) -> "Code":
        code = cls()
        for target in _targets(config):
            module, _, name = target.rpartition(".")
            if module == IN_MEMORY and objects and name in objects:
                code.objects[name] = objects[name]
            elif not code._add(module, [*map(str, folders), *sys.path]):
                code._add_version(module.partition(".")[0])
        return code

    def __or__(self, other: "Code") -> "Code":
        return Code(
            self.sources | other.sources, self.objects | other.objects, self.versions | other.versions
        )

    @property
    def digest(self) -> str:
        texts = {name: source for name, (_, source) in self.sources.items()}
        parts = [sorted(part.items()) for part in (texts, self.objects, self.versions)]
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def activate(self) -> None:
        """Make `import` find these sources, in place of any earlier version."""
        if _active.get("digest") == (digest := self.digest):
            return
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if not isinstance(finder, Code))]
        for name in (*self.sources, *_active.get("modules", ()), IN_MEMORY):
            sys.modules.pop(name, None)
        _active.update(digest=digest, modules=list(self.sources))

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.sources and name != IN_MEMORY:
            return None
        origin = self.sources.get(name, ("", b""))[0]
        spec = ModuleSpec(name, self, origin=origin, is_package=origin.endswith("__init__.py"))  # type: ignore[arg-type]
        spec.has_location = bool(origin)
        if spec.submodule_search_locations is not None:  # for any submodule that is not plain source
            spec.submodule_search_locations.append(str(Path(origin).parent))
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == IN_MEMORY:
            import cloudpickle

            vars(module).update({name: cloudpickle.loads(data) for name, data in self.objects.items()})
        else:
            path, source = self.sources[module.__name__]
            linecache.checkcache(path)
            exec(compile(source, path, "exec"), vars(module))

    def _add(self, module: str, search: list[str]) -> bool:
        """Add a module, its parents and what they import, if it is the user's own."""
        if module in self.sources:
            return True
        parent, _, leaf = module.rpartition(".")
        if not leaf or module == "simstudy" or module in sys.stdlib_module_names:
            return False
        if parent and not (self._add(parent, search) and self.sources[parent][0].endswith("__init__.py")):
            return parent in self.sources
        PathFinder.invalidate_caches()
        spec = PathFinder.find_spec(leaf, [str(Path(self.sources[parent][0]).parent)] if parent else search)
        if spec is None:
            return bool(parent)
        path = Path(spec.origin or Path(next(iter(spec.submodule_search_locations or [""])), "__init__.py"))
        if path.suffix != ".py" or any(path.is_relative_to(library) for library in _LIBRARIES):
            return False
        source = path.read_bytes() if spec.origin else b""
        self.sources[module] = (str(path), source)
        for imported in _imports(source, path, module if path.name == "__init__.py" else parent):
            self._add(imported, search)
        return True

    def _add_version(self, package: str) -> None:
        if package != "simstudy":
            for distribution in metadata.packages_distributions().get(package, []):
                self.versions[distribution] = metadata.version(distribution)


def _targets(config: Any) -> Iterator[str]:
    if isinstance(config, dict):
        for key, value in config.items():
            yield from [str(value)] if key == "_target_" else _targets(value)


def _imports(source: bytes, path: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"{path} has a syntax error in line {error.lineno}: {error.msg}.") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
