"""Stored replicates: `replicates/DATA/METHOD/FIRST-LAST.parquet`, where DATA and METHOD are fingerprints.

A file's name says what it holds. Rows are only ever added or merged, or replace those of failed fits.
"""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simstudy.engine.parquet import read_fits, write_fits
from simstudy.errors import InputError
from simstudy.files import read_record, write_record
from simstudy.fits.table import FAILED, Fits, concatenate

_MOST_FILES = 64
MOST_MERGED = 50_000  # replicates in one file, so that merging takes little memory however long the run


class _Part(NamedTuple):
    replicates: range
    path: Path


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "replicates"

    def last_change(self) -> int:
        """When a file of replicates last came or went."""
        return max((path.stat().st_mtime_ns for path in self.folder.glob("*/*/")), default=0)

    def _place(self, *keys: str) -> Path:
        if not all(re.fullmatch("[0-9a-f]+", key) for key in keys):
            raise InputError(f"The run.json beside {self.folder} is damaged: it names results outside its folder.")
        return self.folder.joinpath(*keys)

    def about(self, *keys: str) -> Any:
        """What a fingerprint stands for, if anything is stored under it."""
        path = self._place(*keys) / "about.json"
        return read_record(path) if path.is_file() else None

    def describe(self, content: Any, *keys: str) -> None:
        path = self._place(*keys) / "about.json"
        if not path.exists():
            write_record(path, content)

    def _parts(self, data: str, method: str) -> list[_Part]:
        place = self._place(data, method)
        names = (re.fullmatch(r"(\d+)-(\d+)\.parquet", name) for name in (os.listdir(place) if place.is_dir() else ()))
        parts = [_Part(range(int(name[1]), int(name[2]) + 1), place / name[0]) for name in names if name]
        return sorted(parts, key=lambda part: (part.replicates.start, -part.replicates.stop))

    def missing(self, data: str, method: str, count: int) -> list[range]:
        """The replicates below `count` that are not stored."""
        gaps = []
        reached = 0
        for stored, _ in self._parts(data, method):
            gaps.append(range(reached, min(stored.start, count)))
            reached = max(reached, stored.stop)
        return [gap for gap in (*gaps, range(reached, count)) if gap]

    def read(self, data: str, method: str, count: int) -> Fits:
        """The stored replicates below `count`."""
        return _joined(self._parts(data, method), count)

    def append(self, data: str, method: str, fits: Fits) -> None:
        """Add consecutive replicates."""
        self._write(data, method, fits)
        if len(self._parts(data, method)) > _MOST_FILES:
            self.compact(data, method)

    def amend(self, data: str, method: str, retried: Fits) -> None:
        """Put these in the place of failed fits. A file in which nothing would change is left alone."""
        for part in self._parts(data, method):
            new = retried.take(
                (part.replicates.start <= retried.replicate) & (retried.replicate < part.replicates.stop)
            )
            if not len(new):
                continue
            old = read_fits(part.path, part.replicates)
            rows = new.replicate - part.replicates.start
            if (new.status != FAILED).any() or (new.reasons.spelt_out() != old.reasons.spelt_out()[rows]).any():
                order = np.arange(len(old))
                order[rows] = len(old) + np.arange(len(new))
                write_fits(part.path, concatenate([old, new]).take(order))

    def compact(self, data: str, method: str) -> None:
        """Merge each run of consecutive files. The parts go only when their replacement is on disk."""
        runs: list[list[_Part]] = []
        reached = -1
        for part in self._parts(data, method):
            follows_gap = part.replicates.start > reached
            is_next = part.replicates.start == reached
            if follows_gap or (is_next and part.replicates.stop - runs[-1][0].replicates.start > MOST_MERGED):
                runs.append([])
            runs[-1].append(part)
            reached = max(reached, part.replicates.stop)
        for run in (run for run in runs if len(run) > 1):
            merged = self._write(data, method, _joined(run, reached))
            for path in {part.path for part in run} - {merged}:
                path.unlink()

    def _write(self, data: str, method: str, fits: Fits) -> Path:
        path = self._place(data, method) / f"{fits.replicate[0]}-{fits.replicate[-1]}.parquet"
        write_fits(path, fits)
        return path


def _joined(parts: list[_Part], count: int) -> Fits:
    """Each replicate below `count` once, even if a merge was cut short and left its parts behind."""
    pieces = []
    reached = 0
    for stored, path in parts:
        start = max(stored.start, reached)
        stop = min(stored.stop, count)
        if start < stop:
            pieces.append(read_fits(path, stored).take(slice(start - stored.start, stop - stored.start)))
            reached = stop
    return concatenate(pieces)
