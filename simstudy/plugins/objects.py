"""Functions and other objects that are passed from Python: what they hold, and sending them to workers."""

import dis
import functools
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from simstudy.digests import digest, digest_bytes
from simstudy.plugins.libraries import is_users

_CACHED = type(functools.lru_cache(len))
_BOOKKEEPING = {"__doc__", "__dict__", "__weakref__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl"}
_BOOKKEEPING |= {"__dataclass_fields__", "__dataclass_params__", "__annotations__"}


class Contents:
    """An object as it is now: its code, and every value that the code can reach in the user's own modules.

    A pickle would not do, since its bytes hold a random number for each class and follow the order of sets.
    """

    def __init__(self, thing: Any) -> None:
        self.modules: set[str] = set()  # that it refers to, or imports when it runs
        self.names: set[str] = set()  # that its code uses
        self._seen: dict[int, tuple[int, Any]] = {}
        self.digest = digest(self._describe(thing, ()))

    def _describe(self, thing: Any, used: tuple[str, ...]) -> Any:
        """Plain data that changes whenever the thing does. `used` names what is wanted of a module."""
        if thing is None or type(thing) in (bool, int, float, complex, str):
            return repr(thing)
        if isinstance(thing, bytes | bytearray):
            return digest_bytes(bytes(thing))
        if type(thing) in (tuple, frozenset, set):
            parts = [
                self._describe(item, used) for item in (thing if type(thing) is tuple else sorted(thing, key=repr))
            ]
            return [type(thing).__name__, parts]
        if isinstance(thing, ModuleType):
            return self._module(thing, used)
        if id(thing) in self._seen:
            return ["as before", self._seen[id(thing)][0]]
        self._seen[id(thing)] = (len(self._seen), thing)
        return digest(self._describe_new(thing, used))

    def _describe_new(self, thing: Any, used: tuple[str, ...]) -> Any:
        if type(thing) is list:
            return [self._describe(item, used) for item in thing]
        if type(thing) is dict:
            return [self._describe(item, used) for item in thing.items()]
        if isinstance(thing, FunctionType | type) and _is_library_definition(thing):
            self.modules.add(thing.__module__)
            return [thing.__module__, thing.__qualname__]
        if isinstance(thing, FunctionType):
            return self._function(thing)
        if isinstance(thing, type):
            members = {name: member for name, member in vars(thing).items() if name not in _BOOKKEEPING}
            return self._describe((thing.__qualname__, thing.__bases__, members), ())
        if isinstance(thing, property):
            return self._describe((thing.fget, thing.fset), ())
        for wrapped in ("py_func", "__func__", "__wrapped__"):  # compiled by numba, a method, or cached
            if isinstance(getattr(thing, wrapped, None), FunctionType):
                return self._describe(
                    (type(thing).__name__, getattr(thing, wrapped), getattr(thing, "__self__", None)), ()
                )
        if isinstance(thing, functools.cached_property):
            return self._describe(thing.func, ())
        self.modules.add(type(thing).__module__)
        try:
            recipe = thing.__reduce_ex__(4)
        except Exception:  # a lock, a connection or the like, which holds no result
            return type(thing).__qualname__
        if isinstance(recipe, str):
            return recipe
        return [self._describe(list(part) if isinstance(part, Iterator) else part, used) for part in recipe]

    def _function(self, function: FunctionType) -> Any:
        codes = list(_nested(function.__code__))
        used = tuple(dict.fromkeys(name for code in codes for name in code.co_names))
        self.names.update(used)
        steps: list[tuple[str, Any]] = [
            (step.opname, None if isinstance(step.argval, CodeType) else step.argval)
            for code in codes
            for step in dis.get_instructions(code)
            if step.opname != "NOP"
        ]
        self.modules.update(name for step, name in steps if step == "IMPORT_NAME")
        loaded = dict.fromkeys(name for step, name in steps if step in ("LOAD_GLOBAL", "LOAD_NAME"))
        values = [function.__globals__.get(name) for name in loaded]
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # not yet assigned
                values.append(cell.cell_contents)
        arguments = function.__code__.co_varnames
        return self._describe(
            (steps, arguments, function.__defaults__, function.__kwdefaults__, values, vars(function)), used
        )

    def _module(self, module: ModuleType, used: tuple[str, ...]) -> Any:
        self.modules.add(module.__name__)
        if not is_users(module):
            return module.__name__
        members = vars(module)
        names = [name for name in members if name[:2] != "__"] if "getattr" in used else used
        submodules = {name for name in names if isinstance(members.get(name), ModuleType)}
        return [
            self._describe(
                members[name], tuple(n for n in used if n not in (name, "getattr")) if name in submodules else used
            )
            for name in names
            if name in members
        ]


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_library_definition(thing: Any) -> bool:
    """Whether its module is a library's, and gives this very object under its name. A wrapper is not."""
    owner: Any = sys.modules.get(getattr(thing, "__module__", None) or "")
    if is_users(owner):
        return False
    for part in thing.__qualname__.split("."):
        owner = getattr(owner, part, None)
    return owner is thing or isinstance(thing, type)


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, thing: Any) -> Any:
        # A cached function would otherwise travel by name, and lose the state of its module.
        if isinstance(thing, _CACHED) and is_users(sys.modules.get(thing.__module__)):
            return _cached, (thing.__wrapped__, thing.cache_parameters())
        return super().reducer_override(thing)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def pack(thing: Any) -> bytes:
    """A pickle for a worker, in which everything from the user's own modules travels by value."""
    registered = cloudpickle.list_registry_pickle_by_value()
    loaded = {name: module for name, module in list(sys.modules.items()) if "." not in name and name not in registered}
    own = [module for name, module in loaded.items() if getattr(module, "__name__", None) == name and is_users(module)]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        buffer = io.BytesIO()
        _Pickler(buffer).dump(thing)
        return buffer.getvalue()
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
