"""The parts of simstudy itself that a piece of work uses: some modules, and all that they import."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import simstudy
from simstudy.digests import digest, digest_bytes
from simstudy.plugins import syntax
from simstudy.plugins.libraries import PACKAGE


class OwnCode(NamedTuple):
    digest: str
    libraries: frozenset[str]  # the top-level modules that it imports


def modules_behind(names: Iterable[str]) -> list[str]:
    """The modules that define those of these names which simstudy makes public."""
    return [f"simstudy.{simstudy.PUBLIC[name]}" for name in names if name in simstudy.PUBLIC]


@cache
def own_code(roots: frozenset[str]) -> OwnCode:
    digests: dict[str, str] = {}
    libraries = set()
    waiting = list(roots)
    while waiting:
        name = waiting.pop()
        if not name.startswith("simstudy."):
            libraries.add(name.partition(".")[0])
        elif name not in digests and _path(name).is_file():
            body = _statements(name)
            digests[name] = syntax.digest_of(body)
            waiting += [imported for statement in body for imported in statement.imports]
            if any("iter_modules" in statement.uses for statement in body):  # a package that finds its own members
                waiting += [f"{name}.{path.stem}" for path in _path(name).parent.glob("[!_]*.py")]
    return OwnCode(digest(sorted(digests.items())), frozenset(libraries))


@cache
def installation_digest() -> str:
    """Of all of simstudy's source, which a worker must share with the driver."""
    paths = sorted(path for path in PACKAGE.rglob("*.py") if "conf" not in path.relative_to(PACKAGE).parts)
    return digest_bytes("".join(path.read_text(encoding="utf-8") for path in paths).encode())


def _path(name: str) -> Path:
    place = PACKAGE.joinpath(*name.split(".")[1:])
    return place / "__init__.py" if place.is_dir() else place.with_suffix(".py")


@cache
def _statements(name: str) -> list[syntax.Statement]:
    path = _path(name)
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return syntax.statements(path.read_bytes(), str(path), package)
