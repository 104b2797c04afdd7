"""One method's results for some replicates of one cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from simstudy.fits.kinds import Output, Outputs, merge

OK, FLAGGED, FAILED = range(3)
SAMPLE_FACTS = ("censored", "events", "duration")  # that a claim may name
STATUSES = np.array(["ok", "flagged", "failed"], object)


class Reasons(NamedTuple):
    """A text for each replicate, as its number among the distinct `texts`."""

    codes: np.ndarray
    texts: list[str]

    @classmethod
    def of(cls, reasons: Sequence[str]) -> "Reasons":
        numbers = {text: number for number, text in enumerate(dict.fromkeys(reasons))}
        return cls(np.array([numbers[text] for text in reasons], np.int32), list(numbers))

    def spelt_out(self) -> np.ndarray:
        return np.array(self.texts, object)[self.codes]


@dataclass(frozen=True)
class Fits:
    """A value that is missing, or whose fit failed, is NaN."""

    replicate: np.ndarray
    status: np.ndarray  # OK, FLAGGED or FAILED
    reasons: Reasons
    sample: dict[str, np.ndarray]  # facts about each sample, such as the share `censored`
    values: dict[str, np.ndarray]
    curves: dict[str, dict[int, np.ndarray]]  # by name and replicate
    outputs: Outputs

    def __len__(self) -> int:
        return len(self.replicate)

    @classmethod
    def failed(cls, replicates: Sequence[int], reason: str) -> "Fits":
        count = len(replicates)
        return cls(
            np.array(replicates, np.int64),
            np.full(count, FAILED, np.int8),
            Reasons.of([reason] * count),
            {},
            {},
            {},
            {},
        )

    def measure(self, name: str) -> np.ndarray | None:
        """A result of the method or, failing that, a fact about the samples."""
        return self.values.get(name, self.sample.get(name))

    def take(self, rows: np.ndarray | slice) -> "Fits":
        replicate = self.replicate[rows]
        curves = {
            name: {r: points for r, points in by_replicate.items() if r in replicate}
            for name, by_replicate in self.curves.items()
        }
        return Fits(
            replicate,
            self.status[rows],
            Reasons(self.reasons.codes[rows], self.reasons.texts),
            {name: column[rows] for name, column in self.sample.items()},
            {name: column[rows] for name, column in self.values.items()},
            {name: kept for name, kept in curves.items() if kept},
            self.outputs,
        )

    def padded(self, count: int) -> "Fits":
        """With a failed fit in the place of each replicate below `count` that is not here, as in an unfinished run."""
        if len(self) == count:
            return self
        whole = concatenate([self, Fits.failed(np.setdiff1d(np.arange(count), self.replicate).tolist(), "")])
        return whole.take(np.argsort(whole.replicate))

    def with_decisions(self, alpha: float) -> "Fits":
        """With each test's decision at this level, placed first."""
        decisions = {
            output.decision: np.where(np.isnan(self.values[name]), np.nan, self.values[name] <= alpha)
            for name, output in self.outputs.items()
            if output.decision is not None and name in self.values
        }
        outputs = dict.fromkeys(decisions, Output("proportion")) | self.outputs
        return replace(self, values=decisions | self.values, outputs=outputs)


def concatenate(parts: Sequence[Fits]) -> Fits:
    if len(parts) == 1:
        return parts[0]
    parts = [*parts, Fits.failed([], "")]
    numbers: dict[str, int] = {}
    codes = []
    curves: dict[str, dict[int, np.ndarray]] = {}
    for part in parts:
        renumbered = np.array([numbers.setdefault(text, len(numbers)) for text in part.reasons.texts], np.int32)
        codes.append(renumbered[part.reasons.codes])
        for name, by_replicate in part.curves.items():
            curves.setdefault(name, {}).update(by_replicate)

    def joined(field: str) -> dict[str, np.ndarray]:
        tables = [getattr(part, field) for part in parts]
        names = dict.fromkeys(name for table in tables for name in table)
        return {
            name: np.concatenate(
                [table[name] if name in table else np.full(len(part), np.nan) for part, table in zip(parts, tables)]
            )
            for name in names
        }

    return Fits(
        np.concatenate([part.replicate for part in parts]),
        np.concatenate([part.status for part in parts]),
        Reasons(np.concatenate(codes), list(numbers)),
        joined("sample"),
        joined("values"),
        curves,
        reduce(lambda a, b: a if a == b else merge(a, b), (part.outputs for part in parts)),
    )
