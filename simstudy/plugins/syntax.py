"""What a Python file imports and does, apart from its comments, docstrings and layout."""

import ast
import importlib.util
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from simstudy.digests import digest, digest_bytes
from simstudy.errors import InputError

# Code that uses one of these can reach a definition without naming it.
_DYNAMIC = {"globals", "locals", "vars", "getattr", "getmembers", "eval", "exec", "__dict__"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Statement(NamedTuple):
    """A statement at the top of a module. One that only `binds` names matters only if one of them is used."""

    binds: frozenset[str] | None
    uses: frozenset[str]  # every name, attribute and text in it
    imports: tuple[str, ...]
    digest: str


@lru_cache(512)
def statements(source: bytes, path: str, package: str) -> list[Statement]:
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(f"{path} has a syntax error in line {line}: {getattr(error, 'msg', error)}.") from None
    found = []
    for top in _split_imports(tree.body):
        if _is_text(top) or _is_script_part(top):
            continue
        nodes = list(ast.walk(top))
        for node in nodes:
            if isinstance(node, _DEFINITIONS) and _is_text(node.body[0]):
                del node.body[0]
        uses = frozenset(name for node in nodes for name in _names(node))
        imports = tuple(name for node in nodes for name in _imports(node, package))
        found.append(Statement(_binds(top, nodes), uses, imports, digest_bytes(ast.dump(top).encode())))
    return found


def reachable(modules: dict[str, list[Statement]], names: Iterable[str]) -> tuple[dict[str, list[Statement]], set[str]]:
    """The statements of each module that can matter to code which starts from these names, and all that they use."""
    used = set(names)
    while True:
        everything = bool(used & _DYNAMIC)
        kept = {
            module: [s for s in body if everything or s.binds is None or s.binds & used]
            for module, body in modules.items()
        }
        wider = used.union(*(statement.uses for body in kept.values() for statement in body))
        if wider == used:
            return kept, used
        used = wider


def digest_of(body: list[Statement]) -> str:
    return digest([statement.digest for statement in body])


def _split_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With each imported name as a statement of its own."""
    for node in body:
        if isinstance(node, ast.Import):
            yield from (ast.Import([alias]) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        else:
            yield node


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_script_part(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) == "__name__ == '__main__'"


def _binds(top: ast.stmt, nodes: list[ast.AST]) -> frozenset[str] | None:
    """The names that the statement defines, if it can have no other effect."""
    if isinstance(top, _DEFINITIONS):
        registers = top.decorator_list or (isinstance(top, ast.ClassDef) and top.bases) or top.name.startswith("__")
        return None if registers else frozenset([top.name])
    if isinstance(top, ast.Import | ast.ImportFrom):
        (alias,) = top.names
        return None if alias.name == "*" else frozenset([alias.asname or alias.name.partition(".")[0]])
    if isinstance(top, ast.Assign) and not any(isinstance(node, ast.Call) for node in nodes):
        names = [target.id for target in top.targets if isinstance(target, ast.Name)]
        return frozenset(names) if len(names) == len(top.targets) else None
    return None


def _names(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str() as name) | ast.alias(name=name):
            return [name]
    return []


def _imports(node: ast.AST, package: str) -> list[str]:
    """Every module that the node may import. A name that is taken from a module may be one too."""
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and (package or not node.level):
        base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
        return [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return []
