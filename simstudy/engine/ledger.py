"""Where the results of each scenario and method are stored, given what its code has read.

A fingerprint covers what is known before a run. What users' code reads is known only afterwards, so each piece of
it also has an *edition*, which is part of its results' place in the store, and is renewed when an input changes.
"""

import os
import uuid
from pathlib import Path
from typing import Any

from simstudy.config.specs import DataSpec, MemberSpec, MethodSpec
from simstudy.digests import digest
from simstudy.errors import RunError
from simstudy.files import read_record, write_record
from simstudy.plugins.watching import Files


class Ledger:
    def __init__(self, store_folder: Path) -> None:
        self._path = store_folder / "inputs.json"
        self._entries: dict[str, dict[str, Any]] = read_record(self._path) if self._path.is_file() else {}
        self._is_saved = True

    def data_key(self, data: DataSpec) -> str:
        return self._key(data.key, data.scenario)

    def method_key(self, method: MethodSpec) -> str:
        return self._key(method.key, method)

    def _key(self, key: str, member: MemberSpec) -> str:
        if not member.code.is_users:
            return key
        if member.code_key not in self._entries:
            self.renew(member)
        return digest(key, self._entries[member.code_key]["edition"])

    def renew(self, member: MemberSpec) -> None:
        """An edition is random, so that results whose ledger is lost are never taken for current ones."""
        self._entries[member.code_key] = {"edition": uuid.uuid4().hex, "files": {}}
        self._is_saved = False

    def files(self, code_key: str) -> Files:
        """Paths are kept relative to the results, so that a folder can be moved with its inputs."""
        stored = self._entries.get(code_key, {}).get("files", {})
        return {os.path.normpath(self._path.parent / path): content for path, content in stored.items()}

    def note(self, files_by_code: dict[str, Files]) -> None:
        for code_key, files in files_by_code.items():
            known = self.files(code_key)
            for path, content in files.items():
                if known.get(path, content) != content:
                    raise RunError(
                        f"{path} changed during the run. Run it again, so that every replicate uses the same."
                    )
                if path not in known:
                    self._entries[code_key]["files"][_relative(path, self._path.parent)] = content
                    self._is_saved = False

    def save(self) -> None:
        if not self._is_saved:
            write_record(self._path, self._entries)
            self._is_saved = True


def _relative(path: str, folder: Path) -> str:
    return os.path.relpath(path, folder) if Path(path).anchor == folder.anchor else path
