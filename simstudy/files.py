"""Writing files so that a reader, or a run killed halfway, sees either the old content or the new."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from simstudy.digests import digest
from simstudy.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_HARMLESS = re.compile(r"[-+]+|[-+][\d.,]+([eE][-+]?\d+)?( \([-\d., ]+\))?")  # a sign, or a number with its error
_CHECKSUM = "checksum"
_WRITERS = 4
_BYTES_EXAMINED = 50_000_000


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` once it is written and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def side_by_side(writes: Iterable[Callable[[], Any]]) -> None:
    """Most of a small file's time goes on waiting for the disk, which can confirm several at once."""
    pool = ThreadPoolExecutor(_WRITERS)
    try:
        for future in [pool.submit(write) for write in writes]:
            future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def check_replaceable(path: Path, is_own: Callable[[bytes], bool]) -> None:
    """Refuse to write over anything but an earlier output of the same kind, which `is_own` tells by its content."""
    if path.is_dir():
        raise InputError(f"Cannot write to {path}: it is a folder.")
    if path.exists():
        with path.open("rb") as file:
            content = file.read(_BYTES_EXAMINED)
        if content and not is_own(content):
            raise InputError(f"{path} already exists, and simstudy did not write it. Choose another name, or move it.")


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)


def write_json(path: Path, content: Any) -> None:
    write_text(path, to_json(content))


def write_record(path: Path, content: dict[str, Any]) -> None:
    """JSON with a checksum. A file that already says the same is left alone."""
    plain = json.loads(json.dumps(_strict(content)))
    text = json.dumps(plain | {_CHECKSUM: digest(plain)}, indent=1) + "\n"
    if not path.is_file() or path.read_text(encoding="utf-8") != text:
        write_text(path, text)


def read_record(path: Path) -> dict[str, Any]:
    return checked_record(path, read_json(path))


def checked_record(path: Path, content: Any) -> dict[str, Any]:
    if not isinstance(content, dict) or content.pop(_CHECKSUM, None) != digest(content):
        raise InputError(f"{path} is damaged (its checksum does not match). Delete it and run the study again.")
    return content


def to_json(content: Any) -> str:
    """Strict JSON, in which NaN is null and infinity is text."""
    return json.dumps(_strict(content), indent=1) + "\n"


def _strict(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Delete it and run the study again.") from None


def inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    risky = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if risky and not _HARMLESS.fullmatch(value) else value


def to_csv(table: "pd.DataFrame", digits: int = 10) -> str:
    safe = table.rename(columns=inert)
    for index in (index for index, kind in enumerate(table.dtypes) if kind.kind == "O"):
        safe.isetitem(index, safe.iloc[:, index].map(inert))
    return safe.to_csv(index=False, float_format=f"%.{digits}g", lineterminator="\n")


def write_csv(path: Path, table: "pd.DataFrame", digits: int = 10) -> None:
    write_text(path, to_csv(table, digits))
