"""Reading a study's folder. Nothing here imports or runs the study's code."""

import warnings
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simstudy.config.catalogue import as_list
from simstudy.engine.statistics import against_truth, choose_primary, mean_and_error
from simstudy.engine.store import Fits, Store
from simstudy.errors import InputError

_SUMMARY = ["mean", "sd", "mcse", "replicates", "failed", "flagged", "achieved_censoring"]
_AGAINST_TRUTH = ["truth", "bias", "rmse", "rmse_mcse", "coverage", "coverage_mcse"]


class Entry(NamedTuple):
    """One method in one cell. `labels` holds the cell's labels and `method`."""

    labels: dict[str, Any]
    cell: dict[str, Any]

    def matches(self, selector: dict[str, Any]) -> bool:
        return all(self.labels.get(k) in as_list(v) for k, v in selector.items())


class Results:
    """The cells and replicates of a folder's latest run."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.store = folder, Store(folder)
        manifest = self.store.manifest()
        if manifest is None:
            raise InputError(f"{folder} holds no stored results: it has no run.json. Run the study first.")
        self.manifest, self.study, self.complete = manifest, manifest["study"], manifest["complete"]
        self.name: str = self.study["name"]
        self.keys = list(manifest["cells"][0]["labels"])
        self.entries = [
            Entry({**cell["labels"], "method": label}, cell)
            for cell in manifest["cells"]
            for label in cell["methods"]
        ]

    def fits(self, entry: Entry) -> Fits:
        cell = entry.cell
        return self.store.read(cell["data"], cell["methods"][entry.labels["method"]], cell["replicates"])

    def truths(self, entry: Entry) -> dict[str, float]:
        """The true value of each measure that has one. For R² and its kin it is the large-sample value."""
        cell, label, truths = entry.cell, entry.labels["method"], {}
        if cell["limit"] and label in self.study["large_sample"]:
            limits = self.store.read(cell["limit"], cell["methods"][label], 1).values
            truths = {
                name: float(limits[name][0]) for name in ("r2", "l2", "r2_sh", "r2_sph") if name in limits
            }
        return truths | cell["truth"]["measures"]

    @cached_property
    def _digest(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The rows of the summary and of the problems, reading one method of one cell at a time."""
        summary, problems = [], []
        for entry in self.entries:
            fits, truths = self.fits(entry), self.truths(entry)
            counts = {"replicates": len(fits.status), "achieved_censoring": mean_and_error(fits.censored)[0]}
            flagged = fits.status == "flagged"
            for measure, x in fits.values.items():
                row = {**entry.labels, "measure": measure, **dict(zip(_SUMMARY, mean_and_error(x))), **counts}
                row |= {"failed": int(np.isnan(x).sum()), "flagged": int((flagged & ~np.isnan(x)).sum())}
                summary.append(
                    row | (against_truth(fits.values, measure, truths[measure]) if measure in truths else {})
                )
            if not fits.values:
                failed = int((fits.status == "failed").sum())
                summary.append({**entry.labels, "measure": None, **counts, "failed": failed, "flagged": 0})
            doubtful = np.flatnonzero(fits.status != "ok")
            kinds = list(zip(fits.status[doubtful], fits.reason[doubtful]))
            first = dict(zip(kinds[::-1], fits.replicate[doubtful][::-1]))
            for kind, count in Counter(kinds).most_common():
                details = {
                    "status": kind[0],
                    "reason": kind[1],
                    "count": count,
                    "first_replicate": first[kind],
                }
                problems.append(entry.labels | details)
        return summary, problems

    @cached_property
    def primary(self) -> str:
        return choose_primary(
            self.study["primary"], [row["measure"] for row in self._digest[0] if row["measure"]]
        )

    def summary(self) -> pd.DataFrame:
        """One row for each cell, method and measure. `failed` of its `replicates` gave no value."""
        rows = [{**row, "measure": row["measure"] or self.primary} for row in self._digest[0]]
        return pd.DataFrame(rows, columns=[*self.keys, "method", "measure", *_SUMMARY, *_AGAINST_TRUTH])

    def problems(self) -> pd.DataFrame:
        """How often each method failed or was flagged in each cell, and why."""
        return pd.DataFrame(
            self._digest[1], columns=[*self.keys, "method", "status", "reason", "count", "first_replicate"]
        )

    def broken_methods(self) -> dict[str, str]:
        """The commonest reason of each method that failed in every replicate."""
        reasons: dict[str, Counter[str]] = {label: Counter() for label in self.study["methods"]}
        for row in self._digest[1]:
            reasons[row["method"]][row["reason"]] += row["count"] * (row["status"] == "failed")
        fits = sum(cell["replicates"] for cell in self.manifest["cells"])
        return {
            label: counts.most_common(1)[0][0] for label, counts in reasons.items() if counts.total() == fits
        }

    def differences(self, measure: str | None = None) -> pd.DataFrame:
        """`method` minus `versus` on the same samples, for the primary measure unless another is named."""
        measure, rows = measure or self.primary, []
        for cell in self.manifest["cells"]:
            columns = {}
            for label in cell["methods"]:
                fits = self.fits(Entry({"method": label}, cell))
                if measure in fits.values:
                    columns[label] = by_replicate(fits, fits.values[measure], cell["replicates"])
            for first, second in combinations(columns, 2):
                gap = columns[first] - columns[second]
                rows.append(
                    [
                        *cell["labels"].values(),
                        first,
                        second,
                        measure,
                        *mean_and_error(gap),
                        np.count_nonzero(~np.isnan(gap)),
                    ]
                )
        return pd.DataFrame(
            rows, columns=[*self.keys, "method", "versus", "measure", "mean", "sd", "mcse", "pairs"]
        )

    def truth(self) -> pd.DataFrame:
        """What each scenario implies: its censoring rate, ρ², values and solved parameters."""
        rows = [
            {k: v for k, v in cell["labels"].items() if k != "n"}
            | {k: v for k, v in cell["truth"]["facts"].items() if k != "censoring"}
            | {"rho2": cell["truth"]["facts"].get("rho2")}
            for cell in self.manifest["cells"]
        ]
        return pd.DataFrame(rows).drop_duplicates(ignore_index=True)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """One row for each replicate, method and measure, with its `value`, `status` and `reason`."""
        return pd.concat(self._long(), ignore_index=True)

    def _long(self) -> Iterator[pd.DataFrame]:
        for entry in self.entries:
            fits = self.fits(entry)
            labels = {key: np.nan if entry.labels[key] is None else entry.labels[key] for key in self.keys}
            for measure, x in (fits.values or {self.primary: np.full(len(fits.status), np.nan)}).items():
                names = {"replicate": fits.replicate, "method": entry.labels["method"], "measure": measure}
                status = np.where(np.isnan(x), "failed", fits.status)
                yield pd.DataFrame({**labels, **names, "value": x, "status": status, "reason": fits.reason})


def by_replicate(fits: Fits, x: np.ndarray, count: int) -> np.ndarray:
    """The values at their replicate numbers, with NaN where none is stored."""
    aligned = np.full(count, np.nan)
    aligned[fits.replicate] = x
    return aligned


def study_folders(folder: str | Path) -> list[Path]:
    """A study's own folder, or the studies under an `out` or `results` folder."""
    folder = Path(folder).expanduser()
    for pattern in ("run.json", "results/*/run.json", "*/run.json"):
        if found := sorted(folder.glob(pattern)):
            return [path.parent for path in found]
    raise InputError(f"{folder} holds no stored results. Give a study's folder, such as OUT/results/STUDY.")


def load_results(folder: str | Path) -> Results:
    """The results in `OUT/results/STUDY`, with `.replicates`, `.summary()` and `.differences()`."""
    folders = study_folders(folder)
    if len(folders) > 1:
        raise InputError(f"{folder} holds several studies. Give one of: {', '.join(map(str, folders))}.")
    results = Results(folders[0])
    if not results.complete:
        warnings.warn(f"This run is unfinished. To resume it: {results.manifest['command']}", stacklevel=2)
    return results
