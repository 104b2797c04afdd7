"""Reading a run's folder. Nothing here imports or runs the study's code."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simstudy.config.catalogue import as_list
from simstudy.config.vocabulary import choose_primary, word
from simstudy.digests import digest
from simstudy.engine.manifest import read_manifest, store_folder
from simstudy.engine.store import Store
from simstudy.errors import InputError
from simstudy.estimands.estimand import Estimand
from simstudy.evaluation import summary
from simstudy.evaluation.intervals import count, mean_and_error
from simstudy.evaluation.statistics import Series
from simstudy.fits.table import FAILED, OK, STATUSES, Fits

Labels = dict[str, Any]
_REPLICATES_KEPT = 200_000  # of the entries that were read last


class Entry(NamedTuple):
    """One method in one cell. `labels` holds the cell's labels and `method`."""

    labels: Labels
    cell: dict[str, Any]

    @property
    def method(self) -> str:
        return self.labels["method"]

    @property
    def about(self) -> dict[str, Any]:
        return self.cell["about"][self.method]

    def matches(self, selector: dict[str, Any]) -> bool:
        return all(self.labels.get(key) in as_list(values) for key, values in selector.items())


class Row(NamedTuple):
    """The summary of one result of one entry. Its measure is None if the method never gave any."""

    entry: Entry
    measure: str | None
    numbers: dict[str, Any]


class Problem(NamedTuple):
    entry: Entry
    status: str
    reason: str
    replicates: int
    first_replicate: int


class StoredResults:
    """The cells and replicates of one run."""

    def __init__(self, folder: Path) -> None:
        manifest = read_manifest(folder)
        if manifest is None:
            raise InputError(f"{folder} holds no stored results: it has no run.json. Run the study first.")
        self.folder = folder
        self.store = Store(store_folder(folder.absolute()))
        self.manifest = manifest
        self.study = manifest["study"]
        self.complete: bool = manifest["complete"]
        self.name: str = self.study["name"]
        self.keys = list(manifest["cells"][0]["labels"])
        self.entries = [
            Entry({**cell["labels"], "method": label}, cell) for cell in manifest["cells"] for label in cell["methods"]
        ]
        self._recent: dict[tuple[str, str, int], Fits] = {}
        self._recent_replicates = 0

    @cached_property
    def identity(self) -> str:
        """Changes whenever anything that is shown of these results could."""
        return digest(self.manifest, self.store.last_change())

    def fits(self, entry: Entry) -> Fits:
        key = (entry.cell["data"], entry.cell["methods"][entry.method], entry.cell["replicates"])
        if key not in self._recent:
            if self._recent_replicates > _REPLICATES_KEPT:
                self._recent.clear()
                self._recent_replicates = 0
            self._recent[key] = self.store.read(*key).with_decisions(self.study["alpha"])
            self._recent_replicates += len(self._recent[key])
        return self._recent[key]

    def estimands(self, entry: Entry) -> dict[str, Estimand]:
        """The truth for each result that has one."""
        found = {}
        if entry.cell["limit"] and entry.method in self.study["large_sample"]:
            limits = self.store.read(entry.cell["limit"], entry.cell["methods"][entry.method], 1).values
            name = "its value in a very large, uncensored sample"
            found = {
                measure: Estimand(float(x[0]), name) for measure, x in limits.items() if word(measure).large_sample
            }
        return found | {
            measure: Estimand(float(e["value"]), e["name"]) for measure, e in entry.about["estimands"].items()
        }

    def series(self, entry: Entry, measure: str) -> Series | None:
        """A result with a place for each of the cell's replicates, so that two entries can be paired."""
        truth = self.estimands(entry).get(measure, Estimand(np.nan, "")).value
        return Series.of(self.fits(entry).padded(entry.cell["replicates"]), measure, truth, self.study["alpha"])

    @cached_property
    def _digest(self) -> tuple[list[Row], list[Problem]]:
        """Made one cell at a time, so that memory stays small."""
        rows = []
        problems = []
        for entry in self.entries:
            fits = self.fits(entry)
            first = Entry({"method": next(iter(entry.cell["methods"]))}, entry.cell)
            found = summary.summarise(fits, self.estimands(entry), self.study["alpha"], self.fits(first))
            rows += [Row(entry, measure, numbers) for measure, numbers in found.items()]
            problems += _problems(entry, fits)
        return rows, problems

    @property
    def rows(self) -> list[Row]:
        return self._digest[0]

    @property
    def problem_rows(self) -> list[Problem]:
        return self._digest[1]

    @cached_property
    def primary(self) -> str:
        measures = [row.measure for row in self.rows if row.measure and row.numbers["kind"] != "part"]
        declared = self.study["primary"]
        if declared and any(row.measure == declared for row in self.rows):
            return declared
        return choose_primary(declared, measures)

    def _frame(
        self, labels: Sequence[Labels], numbers: Sequence[Any], columns: Sequence[str], keys: Sequence[str]
    ) -> pd.DataFrame:
        """A swept key keeps its name. A statistic of the same name, such as `median`, gives way."""
        statistics = pd.DataFrame(numbers, columns=list(columns))
        statistics.columns = [f"{name}_statistic" if name in keys else name for name in columns]
        return pd.concat([pd.DataFrame(labels, columns=list(keys)), statistics], axis=1)

    def summary(self) -> pd.DataFrame:
        """One row for each cell, method and measure. `failed` of its `replicates` gave no value."""
        labels = [row.entry.labels | {"measure": row.measure or self.primary} for row in self.rows]
        return self._frame(
            labels, [row.numbers for row in self.rows], summary.COLUMNS, [*self.keys, "method", "measure"]
        )

    def problems(self) -> pd.DataFrame:
        """How often each method failed or was flagged in each cell, and why."""
        labels = [problem.entry.labels for problem in self.problem_rows]
        numbers = [problem[1:] for problem in self.problem_rows]
        return self._frame(labels, numbers, ["status", "reason", "count", "first_replicate"], [*self.keys, "method"])

    def broken_methods(self) -> dict[str, str]:
        """The commonest reason of each method that failed in every replicate."""
        reasons: dict[str, Counter[str]] = {entry.method: Counter() for entry in self.entries}
        for problem in self.problem_rows:
            reasons[problem.entry.method][problem.reason] += problem.replicates * (problem.status == "failed")
        fits: Counter[str] = Counter()
        for entry in self.entries:
            fits[entry.method] += entry.cell["replicates"]
        return {
            label: counts.most_common(1)[0][0] for label, counts in reasons.items() if counts.total() == fits[label]
        }

    def paired(self, measure: str) -> Iterator[tuple[Labels, tuple[Any, ...]]]:
        """For every two methods of each cell, the labels, and the mean, SD, error and count of their differences."""
        for cell in self.manifest["cells"]:
            stored = {
                label: self.fits(Entry({"method": label}, cell)).padded(cell["replicates"]) for label in cell["methods"]
            }
            columns = {label: fits.values[measure] for label, fits in stored.items() if measure in fits.values}
            for first, second in combinations(columns, 2):
                with np.errstate(invalid="ignore"):
                    gap = columns[first] - columns[second]
                yield (
                    cell["labels"] | {"method": first, "versus": second, "measure": measure},
                    (*mean_and_error(gap), count(gap)),
                )

    @cached_property
    def primary_pairs(self) -> list[tuple[Labels, tuple[Any, ...]]]:
        return list(self.paired(self.primary))

    def differences(self, measure: str | None = None) -> pd.DataFrame:
        """`method` minus `versus` on the same samples, for the primary measure unless another is named."""
        pairs = self.primary_pairs if measure is None else list(self.paired(measure))
        keys = [*self.keys, "method", "versus", "measure"]
        return self._frame(
            [pair[0] for pair in pairs], [pair[1] for pair in pairs], ["mean", "sd", "mcse", "pairs"], keys
        )

    def truth(self) -> pd.DataFrame:
        """What each scenario implies: its censoring rate, ρ², values and solved parameters."""
        rows = [
            {key: value for key, value in cell["labels"].items() if key != "n"}
            | {name: value for name, value in cell["facts"].items() if name != "censoring"}
            | {"rho2": cell["facts"].get("rho2")}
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
            for measure, x in (fits.values or {self.primary: np.full(len(fits), np.nan)}).items():
                names = {"replicate": fits.replicate, "method": entry.method, "measure": measure}
                status = STATUSES[np.where(np.isnan(x), FAILED, fits.status)]
                yield pd.DataFrame(
                    {**labels, **names, "value": x, "status": status, "reason": fits.reasons.spelt_out()}
                )


def _problems(entry: Entry, fits: Fits) -> list[Problem]:
    doubtful = fits.take(np.flatnonzero(fits.status != OK))
    kinds = list(zip(STATUSES[doubtful.status], doubtful.reasons.spelt_out()))
    first = dict(zip(kinds[::-1], doubtful.replicate[::-1].tolist()))
    return [Problem(entry, *kind, number, first[kind]) for kind, number in Counter(kinds).most_common()]


def study_folders(folder: str | Path) -> list[Path]:
    """A study's own folder, or the studies under an `out` or `results` folder."""
    folder = Path(folder).expanduser()
    for pattern in ("run.json", "results/*/run.json", "*/run.json"):
        found = sorted(folder.glob(pattern))
        if found:
            return [path.parent for path in found]
    raise InputError(f"{folder} holds no stored results. Give a study's folder, such as OUT/results/STUDY.")
