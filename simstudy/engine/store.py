"""Stored replicates: `replicates/DATA/METHOD/FIRST-LAST.parquet`, where DATA and METHOD are fingerprints.

A file's name says what it holds, so resuming reads none of them. Rows are only ever added or merged.
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simstudy.engine.task import Fit
from simstudy.errors import InputError
from simstudy.files import read_json, replacing, write_json

FORMAT_VERSION = 1
_MOST_FILES = 64
_CURVE = pa.list_(pa.float64())


class Fits(NamedTuple):
    """One method's stored replicates of one cell. A missing or failed value is NaN."""

    replicate: np.ndarray
    status: np.ndarray
    reason: np.ndarray
    censored: np.ndarray
    values: dict[str, np.ndarray]
    curves: dict[str, dict[int, np.ndarray]]

    def measure(self, name: str) -> np.ndarray | None:
        """A method's measure, or `censored`, the share of the sample."""
        return self.values.get(name, self.censored if name == "censored" else None)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.manifest_path = folder, folder / "run.json"

    def manifest(self) -> dict[str, Any] | None:
        """The description of the latest run, if there is one."""
        if not self.manifest_path.is_file():
            return None
        manifest = read_json(self.manifest_path)
        if (version := manifest.get("format_version")) != FORMAT_VERSION:
            raise InputError(
                f"{self.folder} has result format {version}, but this simstudy reads format {FORMAT_VERSION}. "
                "Upgrade simstudy, or use another out= folder."
            )
        return manifest

    def last_change(self) -> int:
        """When a file of replicates last came or went."""
        return max((path.stat().st_mtime_ns for path in self.folder.glob("replicates/*/*/")), default=0)

    def _place(self, *keys: str) -> Path:
        if not all(re.fullmatch("[0-9a-f]+", key) for key in keys):
            raise InputError(f"{self.manifest_path} is damaged: it names results outside its folder.")
        return self.folder.joinpath("replicates", *keys)

    def about(self, *keys: str) -> Any:
        """What a fingerprint stands for, if anything is stored under it."""
        path = self._place(*keys) / "about.json"
        return read_json(path) if path.is_file() else None

    def describe(self, content: Any, *keys: str) -> None:
        if not (path := self._place(*keys) / "about.json").exists():
            write_json(path, content)

    def _parts(self, data: str, method: str) -> list[tuple[range, Path]]:
        names = (
            (re.fullmatch(r"(\d+)-(\d+)", path.stem), path)
            for path in self._place(data, method).glob("*.parquet")
        )
        parts = [(range(int(name[1]), int(name[2]) + 1), path) for name, path in names if name]
        return sorted(parts, key=lambda part: (part[0].start, -part[0].stop))

    def missing(self, data: str, method: str, count: int) -> list[range]:
        """The replicates below `count` that are not stored."""
        gaps, reached = [], 0
        for stored, _ in self._parts(data, method):
            gaps.append(range(reached, min(stored.start, count)))
            reached = max(reached, stored.stop)
        return [gap for gap in (*gaps, range(reached, count)) if gap]

    def append(self, data: str, method: str, first: int, fits: Sequence[Fit]) -> None:
        self._write(data, method, _table(first, fits))
        if len(self._parts(data, method)) > _MOST_FILES:
            self.compact(data, method)

    def compact(self, data: str, method: str) -> None:
        """Merge each run of consecutive files. The parts go only when their replacement is on disk."""
        runs: list[list[tuple[range, Path]]] = []
        reached = -1
        for part in self._parts(data, method):
            if part[0].start > reached:
                runs.append([])
            runs[-1].append(part)
            reached = max(reached, part[0].stop)
        for run in (run for run in runs if len(run) > 1):
            merged = self._write(data, method, _joined(run, reached))
            for path in {path for _, path in run} - {merged}:
                path.unlink()

    def _write(self, data: str, method: str, table: pa.Table) -> Path:
        first, last = table["replicate"][0].as_py(), table["replicate"][-1].as_py()
        path = self._place(data, method) / f"{first}-{last}.parquet"
        with replacing(path) as temporary:
            pq.write_table(table, temporary, use_dictionary=["status", "reason"], write_statistics=False)
        return path

    def read(self, data: str, method: str, count: int) -> Fits:
        """The stored replicates below `count`."""
        table = _joined(self._parts(data, method), count)
        replicate = table["replicate"].to_numpy()
        values, curves = {}, {}
        for name in table.column_names:
            kind, _, measure = name.partition(":")
            if kind == "value" and table[name].null_count < len(table):
                values[measure] = table[name].to_numpy()
            elif kind == "curve" and table[name].null_count < len(table):
                kept = zip(replicate[table[name].is_valid().to_numpy()], table[name].drop_null())
                curves[measure] = {int(r): points.values.to_numpy().reshape(-1, 2) for r, points in kept}
        status, reason, censored = (table[name].to_numpy() for name in ("status", "reason", "censored"))
        return Fits(replicate, status, reason, censored, values, curves)


def _table(first: int, fits: Sequence[Fit]) -> pa.Table:
    columns = {
        "replicate": pa.array(range(first, first + len(fits)), pa.int64()),
        "status": pa.array([fit.status for fit in fits], pa.string()),
        "reason": pa.array([fit.reason for fit in fits], pa.string()),
        "censored": pa.array([fit.censored for fit in fits], pa.float64()),
    }
    for name in dict.fromkeys(name for fit in fits for name in fit.values):
        columns[f"value:{name}"] = pa.array([fit.values.get(name) for fit in fits], pa.float64())
    for name in dict.fromkeys(name for fit in fits for name in fit.curves):
        points = [fit.curves[name].ravel() if name in fit.curves else None for fit in fits]
        columns[f"curve:{name}"] = pa.array(points, _CURVE)
    return pa.table(columns)


def _joined(parts: Iterable[tuple[range, Path]], count: int) -> pa.Table:
    """Each replicate below `count` once, even if a merge was cut short and left its parts behind."""
    tables, reached = [_table(0, [])], 0
    for stored, path in parts:
        start, stop = max(stored.start, reached), min(stored.stop, count)
        if start < stop:
            try:
                with pq.ParquetFile(path) as file:
                    tables.append(file.read(use_threads=False).slice(start - stored.start, stop - start))
            except pa.ArrowException as error:
                raise InputError(f"{path} is damaged ({error}). Delete it and run the study again.") from None
            reached = stop
    return pa.concat_tables(tables, promote_options="default")
