"""Telling installed libraries from the user's own modules, and finding their versions."""

import re
import site
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

PACKAGE = Path(__file__).parents[1]
_ROOTS = [
    Path(str(folder))
    for folder in (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"), PACKAGE)
]
_DISTRIBUTIONS = {"sklearn": "scikit-learn", "sksurv": "scikit-survival", "yaml": "pyyaml", "hydra": "hydra-core"}


def in_installation(path: Path) -> bool:
    return any(path.is_relative_to(root) for root in _ROOTS)


@lru_cache(1024)
def is_library(name: str, location: str) -> bool:
    """Whether a top-level module, at this file or folder, was installed or holds compiled code."""
    path = Path(location)
    if name in sys.stdlib_module_names or in_installation(path) or any(path.parent.glob("*.dist-info")):
        return True
    files = path.rglob("*") if (path / "__init__.py").exists() else [path]
    return any(file.name.endswith(tuple(EXTENSION_SUFFIXES)) for file in files)


def is_users(module: ModuleType | None) -> bool:
    """Whether a loaded module is the user's own. A script or notebook is."""
    name = getattr(module, "__name__", "").partition(".")[0]
    top = sys.modules.get(name, module)
    if name in ("__main__", "__mp_main__") or top is None:
        return True
    location = next(iter(getattr(top, "__path__", None) or ()), None) or getattr(top, "__file__", None)
    if not location:
        return name not in sys.stdlib_module_names and name not in sys.builtin_module_names
    return not is_library(name, location)


class Versions:
    """Looks each version up once. A plan makes its own, so that an upgrade between two runs is seen."""

    def __init__(self) -> None:
        self._found: dict[str, metadata.Distribution | None] = {}

    @cached_property
    def _providers(self) -> dict[str, list[str]]:
        return dict(metadata.packages_distributions())

    def _distribution(self, name: str) -> metadata.Distribution | None:
        if name not in self._found:
            self._found[name] = None
            with suppress(metadata.PackageNotFoundError):
                self._found[name] = metadata.distribution(name)
        return self._found[name]

    def of(self, modules: Iterable[str], with_requirements: bool) -> dict[str, str]:
        """The versions of the distributions that provide these top-level modules."""
        waiting = []
        for module in set(modules) - sys.stdlib_module_names - {"simstudy"}:
            name = _DISTRIBUTIONS.get(module, module)
            waiting += [name] if self._distribution(name) else self._providers.get(module, [])
        versions = {}
        while waiting:
            name = re.sub("[-_.]+", "-", waiting.pop()).lower()
            distribution = self._distribution(name)
            if distribution is None or name in versions or name == "simstudy":
                continue
            versions[name] = _version(distribution)
            requirements = (distribution.requires or []) if with_requirements else []
            waiting += [re.split(r"[^\w.-]", line)[0] for line in requirements if "extra" not in line]
        return dict(sorted(versions.items()))


def _version(distribution: metadata.Distribution) -> str:
    """From the head of its metadata, since parsing the whole takes far longer."""
    text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
    found = re.search(r"^Version: *(\S+)", text, re.MULTILINE)
    return found[1] if found else ""
