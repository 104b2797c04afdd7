"""The code behind one scenario or method: where it comes from, and its fingerprint."""

import pickle
import platform
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from simstudy.errors import InputError
from simstudy.plugins import syntax
from simstudy.plugins.libraries import Versions
from simstudy.plugins.objects import Contents, pack
from simstudy.plugins.own_code import modules_behind, own_code
from simstudy.plugins.watching import Files, Watch
from simstudy.plugins.workspace import Workspace

Fingerprint = dict[str, str]  # a digest or version for each thing that a result depends on


@dataclass(eq=False)
class Code:
    """A config names a passed object by a placeholder. `objects` holds what each stands for."""

    workspace: Workspace
    objects: dict[str, Any] = field(default_factory=dict)
    is_users: bool = False
    names: frozenset[str] = frozenset()  # that the user's code uses
    own_modules: frozenset[str] = frozenset()  # of simstudy, that it uses
    fingerprint: Fingerprint = field(default_factory=dict)
    _received: bytes | None = None

    @cached_property
    def _watch(self) -> Watch:
        return Watch()

    @contextmanager
    def importing(self) -> Iterator[None]:
        """Within this, the config's targets can be imported and built."""
        with self.workspace.active(), self.workspace.imports.on() if self.is_users else nullcontext():
            yield

    def running(self) -> AbstractContextManager[Any]:
        """Within this, they can be called. An object in the process that passed it sees that interpreter as it is."""
        if not self.is_users:
            return nullcontext()
        stack = ExitStack()
        if not self.objects or self.workspace.is_remote:
            stack.enter_context(self.workspace.active())
        stack.enter_context(self._watch.on())
        return stack

    def files(self) -> Files:
        """The data files and scripts that it has read so far."""
        if not self.is_users:
            return {}
        sources = {source.path for source in self.workspace.sources.values()}
        return self.workspace.imports.files(sources) | self._watch.files(sources)

    def fill(self, config: Any) -> Any:
        """The config with each object in its placeholder's place. Call it within `importing`."""
        if self._received is not None:
            self.objects = pickle.loads(self._received)  # from this run's own driver, never from a file
            self._received = None
        if isinstance(config, dict):
            return {key: self.fill(value) for key, value in config.items()}
        if isinstance(config, list):
            return [self.fill(value) for value in config]
        return self.objects.get(config, config) if isinstance(config, str) else config

    @cached_property
    def packed_objects(self) -> bytes:
        try:
            return pack(self.objects)
        except Exception as error:
            raise InputError(
                f"{', '.join(map(object_name, self.objects))} cannot be sent to a worker ({error}). "
                "Run with n_jobs=1, or name it by a `_target_` in a file."
            ) from None

    def __reduce__(self) -> tuple[Any, ...]:
        return Code, (self.workspace, {}, self.is_users, frozenset(), frozenset(), {}, self.packed_objects)


class Codebase:
    """Finds the code behind each config of one study."""

    def __init__(self) -> None:
        self._workspaces: dict[tuple[Path, ...], Workspace] = {}
        self._objects: dict[str, tuple[Any, Contents]] = {}
        self._codes: dict[Any, Code] = {}
        self._versions = Versions()

    def placeholder(self, thing: Any) -> str:
        """Text that stands for an object in a config, and changes whenever the object does."""
        try:
            contents = Contents(thing)
        except RecursionError:
            raise InputError(
                f"{label_of(thing)} is nested too deeply to fingerprint. Name it by a `_target_`."
            ) from None
        text = f"<{label_of(thing)} {contents.digest}>"
        self._objects[text] = (thing, contents)
        return text

    def code(self, config: dict[str, Any], folders: Sequence[Path]) -> Code:
        texts = list(_texts(config))
        targets = tuple(text for key, text in texts if key == "_target_" and text not in self._objects)
        passed = tuple(text for _, text in texts if text in self._objects)
        # A setting may name a function, which the code then looks up.
        words = frozenset(text for _, text in texts if text.isidentifier()) if targets else frozenset()
        key = (tuple(folders), targets, passed, words)
        if key not in self._codes:
            workspace = self._workspaces.get(key[0]) or self._workspaces.setdefault(key[0], Workspace(folders))
            self._codes[key] = self._inspect(workspace, targets, passed, words)
        return self._codes[key]

    def _inspect(
        self, workspace: Workspace, targets: Sequence[str], passed: Sequence[str], words: Iterable[str]
    ) -> Code:
        objects = {text: self._objects[text][0] for text in passed}
        contents = [self._objects[text][1] for text in passed]
        contents += [
            Contents(getattr(sys.modules["__main__"], t.split(".")[1], None))
            for t in targets
            if t.startswith("__main__.")
        ]
        imported = {*(target.rpartition(".")[0] for target in targets), *(name for c in contents for name in c.modules)}
        modules: dict[str, list[syntax.Statement]] = {}
        for name in sorted(imported):
            modules |= workspace.include(name)

        start = {
            *words,
            *(part for target in targets for part in target.split(".")),
            *(n for c in contents for n in c.names),
        }
        used, names = syntax.reachable(modules, start)
        imported.update(name for body in used.values() for statement in body for name in statement.imports)
        own = {name for name in imported if name.startswith("simstudy.")}
        own.update(modules_behind(names) if "simstudy" in imported else ())
        libraries = {name.partition(".")[0] for name in imported} - set(modules)

        fingerprint = {
            workspace.sources[name].relative_path(name).as_posix(): syntax.digest_of(body)
            for name, body in sorted(used.items())
            if body
        }
        if contents:
            fingerprint["the object that was passed"] = " ".join(c.digest for c in contents)
        fingerprint |= self._versions.of(libraries, with_requirements=True)
        return Code(workspace, objects, bool(modules or contents), frozenset(names), frozenset(own), fingerprint)

    def fingerprint(self, code: Code, *own_modules: str) -> Fingerprint:
        """Everything that the results of this code depend on, when it is run by these modules of simstudy."""
        own = own_code(code.own_modules | frozenset(own_modules))
        python = ".".join(platform.python_version_tuple()[:2])
        libraries = self._versions.of(own.libraries, with_requirements=False)
        return {"simstudy": own.digest, "Python": python, **libraries, **code.fingerprint}


def label_of(thing: Any) -> str:
    return getattr(thing, "__name__", None) or getattr(getattr(thing, "func", None), "__name__", type(thing).__name__)


def object_name(text: str) -> str:
    """A placeholder without its digest. Any other text is left as it is."""
    found = re.fullmatch(r"<(.+) [0-9a-f]{20}>", text)
    return found[1] if found else text


def _texts(config: Any, key: Any = None) -> Iterator[tuple[Any, str]]:
    if isinstance(config, dict):
        for own_key, value in config.items():
            yield from _texts(value, own_key)
    elif isinstance(config, list):
        for value in config:
            yield from _texts(value, key)
    elif isinstance(config, str):
        yield key, config
