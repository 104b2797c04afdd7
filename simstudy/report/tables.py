"""A study's tables as text for people: in the terminal, the page, Markdown and LaTeX."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from simstudy.config.vocabulary import word
from simstudy.engine.results import Entry, Problem, Row, StoredResults
from simstudy.report.commands import replay_command
from simstudy.report.formatting import Table, interval, with_error
from simstudy.report.words import Words, sentence_case, statistic_title, varying_keys

MEASURES_A_TABLE = 4
_ACCURACY = ("bias", "rmse", "coverage")
_PRECISION = ("sd", "model_se", "se_error", "reject")
_NUMBERS = re.compile(r"(?<![A-Za-z_\d])[-+]?\d[\d.,]*(e[-+]?\d+)?")


def measures(results: StoredResults) -> list[str]:
    """Every result but standard errors and limits: the primary one, the other main ones, and then the details."""
    names = dict.fromkeys(row.measure for row in results.rows if row.measure and row.numbers["kind"] != "part")
    return list(dict.fromkeys([results.primary, *sorted(names, key=lambda name: word(name).detail)]))


class Tables:
    def __init__(self, results: StoredResults) -> None:
        self._results = results
        self._words = Words(results)
        self._keys = varying_keys(results)

    def _table(
        self,
        title: str,
        keys: list[str],
        header: list[str],
        rows: Sequence[tuple[dict[str, Any], list[str]]],
        notes: Sequence[str] = (),
    ) -> Table:
        """A column in which nothing is known is left out."""
        keys = [*self._keys, *keys]
        shown = [j for j in range(len(header)) if j == 0 or any(cells[j] != "–" for _, cells in rows)]
        body = [
            [*(self._words.value(key, labels[key]) for key in keys), *(cells[j] for j in shown)]
            for labels, cells in rows
        ]
        return Table(
            title,
            [*map(self._words.key, keys), *(header[j] for j in shown)],
            body,
            len(keys),
            tuple(dict.fromkeys(notes)),
        )

    def _by_entry(self) -> list[tuple[Entry, dict[str | None, dict[str, Any]]]]:
        groups = (list(rows) for _, rows in groupby(self._results.rows, lambda row: id(row.entry)))
        return [(rows[0].entry, {row.measure: row.numbers for row in rows}) for rows in groups]

    def means(self) -> list[Table]:
        """Every measure, a few to a table. The first table also describes the samples and counts the failures."""
        names = measures(self._results)
        main = [name for name in names[:MEASURES_A_TABLE] if name == names[0] or not word(name).detail]
        rest = [name for name in names if name not in main]
        groups = [main, *(rest[start : start + MEASURES_A_TABLE] for start in range(0, len(rest), MEASURES_A_TABLE))]
        return [self._means(group, first=group is main) for group in groups]

    def _means(self, names: list[str], first: bool) -> Table:
        entries = self._by_entry()
        rows = []
        for entry, found in entries:
            cells = [_mean(found[name]) if name in found else "–" for name in names]
            if first:
                cells += _counts(found.get(names[0]) or next(iter(found.values())))
            if first or found.keys() & set(names):
                rows.append((entry.labels, cells))
        header = [
            *map(self._words.measure, names),
            *(["Censored", "Events", "Duration", "Runs", "Failed", "Flagged"] * first),
        ]
        title = (
            "Means, with Monte Carlo standard errors" if first else "Further means, with Monte Carlo standard errors"
        )
        return self._table(title, ["method"], header, rows, self._mean_notes(names, entries, first))

    def _mean_notes(
        self, names: list[str], entries: list[tuple[Entry, dict[str | None, Any]]], first: bool
    ) -> list[str]:
        words = self._words
        notes = [
            f"{words.with_scale(name, self._results.entries)}."
            for name in names
            if words.with_scale(name, self._results.entries) != words.measure(name)
        ]
        proportions = [
            name for name in names if any(found.get(name, {}).get("kind") == "proportion" for _, found in entries)
        ]
        if proportions:
            notes.append(f"{', '.join(map(words.measure, proportions))}: in brackets, the 95% binomial interval.")
        if not first:
            return notes
        if any(numbers["kind"] == "test" for _, found in entries for numbers in found.values()):
            notes.append(f"Tests are at alpha = {self._results.study['alpha']:g}.")
        methods_by_note = defaultdict(list)
        for entry, _ in entries:
            methods_by_note[entry.about["note"]].append(words.value("method", entry.method))
        notes += [f"{', '.join(dict.fromkeys(methods))}: {note}." for note, methods in methods_by_note.items() if note]
        returning = {entry.method for entry, found in entries if names[0] in found or None in found}
        lacking = dict.fromkeys(
            words.value("method", entry.method) for entry, _ in entries if entry.method not in returning
        )
        if lacking:
            notes.append(f"{', '.join(lacking)}: {words.measure(names[0])} is not among the results that it returns.")
        return notes

    def performance(self) -> list[Table]:
        """For each result with a known truth, its accuracy; and for each with standard errors, its precision."""
        rows = [row for row in self._results.rows if row.measure and word(row.measure).is_estimate]
        order = {name: index for index, name in enumerate(measures(self._results))}
        rows.sort(key=lambda row: order.get(row.measure or "", 0))
        known = [row for row in rows if row.numbers["estimand"]]
        notes = self._estimand_notes(known)
        with_errors = [row for row in rows if "model_se" in row.numbers]
        return [
            self._statistics("Against the truth, with Monte Carlo standard errors", known, _ACCURACY, notes),
            self._statistics(
                "Standard errors and Wald tests, with Monte Carlo standard errors", with_errors, _PRECISION
            ),
        ]

    def _statistics(self, title: str, rows: list[Row], names: Sequence[str], notes: Sequence[str] = ()) -> Table:
        has_truth = "bias" in names
        header = ["Measure", *(["Truth"] * has_truth), *(sentence_case(statistic_title(name)) for name in names)]
        body = []
        for entry, measure, numbers in rows:
            cells = [with_error(numbers[name], numbers[f"{name}_mcse"]) if name in numbers else "–" for name in names]
            estimates = numbers["replicates"] - numbers["failed"]
            if "coverage" in names and numbers.get("intervals", estimates) < estimates:
                cells[names.index("coverage")] += f", from {numbers['intervals']} of {estimates}"
            body.append(
                (entry.labels, [self._words.measure(str(measure)), *([f"{numbers['truth']:.4g}"] * has_truth), *cells])
            )
        table = self._table(title, ["method"], header, body, notes)
        return Table(table.title, table.header, table.rows, table.labels + 1, table.notes)

    def differences(self) -> Table:
        """Each method compared with the study's first, on the same samples."""
        first = next(iter(self._results.study["methods"]))
        rows = [
            (
                labels,
                [
                    f"{self._words.value('method', labels['versus'])} minus {self._words.value('method', first)}",
                    with_error(-mean, error),
                ],
            )
            for labels, (mean, _, error, _) in self._results.primary_pairs
            if labels["method"] == first
        ]
        table = self._table("Paired differences", [], ["Methods", self._words.measure(self._results.primary)], rows)
        return Table(table.title, table.header, table.rows, table.labels + 1)

    def _estimand_notes(self, rows: list[Row]) -> list[str]:
        """Results that share an estimand in the same methods share a note."""
        methods_of = defaultdict(list)
        for row in rows:
            methods_of[str(row.measure), row.numbers["estimand"]].append(self._words.value("method", row.entry.method))
        results_of = defaultdict(list)
        for (measure, estimand), methods in methods_of.items():
            results_of[", ".join(dict.fromkeys(methods)), estimand].append(self._words.measure(measure))
        return [
            f"{', '.join(names)} ({methods}): the truth is {_with_article(estimand)}."
            for (methods, estimand), names in results_of.items()
        ]

    def population(self) -> Table:
        table = self._results.truth().dropna(axis=1, how="all")
        rows = [
            [
                self._words.value(key, float(f"{value:.4g}") if isinstance(value, float) else value)
                for key, value in row.items()
            ]
            for row in table.to_dict("records")
        ]
        labels = sum(key in self._results.keys and key != "rho2" for key in table)
        return Table("Population values and solved parameters", list(map(self._words.key, table)), rows, labels)

    def problems(self) -> Table:
        """Failures and then flags, totalled over cells."""
        totals: dict[tuple[str, ...], list[Problem]] = defaultdict(list)
        for problem in self._results.problem_rows:
            totals[problem.status, problem.entry.method, _NUMBERS.sub("#", problem.reason)].append(problem)
        rows = [
            [self._words.value("method", alike[0].entry.method), alike[0].status, _reason(alike), _total(alike)]
            for alike in _worst_first(totals)
        ]
        return Table("Failed and flagged fits", ["Method", "Status", "Reason", "Fits"], rows, 1)

    def problems_by_cell(self) -> Table:
        """Messages that differ only in their numbers are one row."""
        groups: dict[tuple[Any, ...], list[Problem]] = defaultdict(list)
        for problem in self._results.problem_rows:
            groups[problem.status, id(problem.entry), _NUMBERS.sub("#", problem.reason)].append(problem)
        rows = []
        for alike in _worst_first(groups):
            first = min(alike, key=lambda problem: problem.first_replicate)
            replay = replay_command(self._results, first.entry, first.first_replicate)
            rows.append((first.entry.labels, [first.status, _reason(alike), _total(alike), replay]))
        notes = ["A flagged fit counts in every table and figure. A failed fit gives no value, and is never redrawn."]
        return self._table(
            "Failed and flagged fits", ["method"], ["Status", "Reason", "Fits", "To look at the first"], rows, notes
        )


def _mean(numbers: dict[str, Any]) -> str:
    if numbers["kind"] == "proportion":
        return interval(numbers["mean"], numbers["lower"], numbers["upper"], digits=3)
    return with_error(numbers["mean"], numbers["mcse"])


def _counts(numbers: dict[str, Any]) -> list[str]:
    formats = {
        "achieved_censoring": ".1%",
        "events": ".1f",
        "duration": ".4g",
        "replicates": "d",
        "failed": "d",
        "flagged": "d",
    }
    return [format(numbers[name], form) if name in numbers else "–" for name, form in formats.items()]


def _with_article(name: str) -> str:
    return name if name.startswith(("its ", "declared ", "the ")) else f"the {name}"


def _worst_first(groups: dict[Any, list[Problem]]) -> list[list[Problem]]:
    return sorted(groups.values(), key=lambda alike: (alike[0].status, -sum(problem.replicates for problem in alike)))


def _reason(alike: list[Problem]) -> str:
    return alike[0].reason + " (and the like)" * (len({problem.reason for problem in alike}) > 1)


def _total(alike: list[Problem]) -> str:
    return str(sum(problem.replicates for problem in alike))
