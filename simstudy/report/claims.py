"""Judging declared claims from stored results.

A claim is a set of comparisons, each with a simultaneous 95% interval. It is reproduced if every interval
lies within its range, not reproduced if any lies wholly outside, and inconclusive otherwise.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from simstudy.config.catalogue import as_list
from simstudy.config.claims import bounds
from simstudy.engine.results import Entry, Results, by_replicate
from simstudy.engine.statistics import covered, mean_and_error
from simstudy.report.labels import assumptions, describe_cell

LEVEL = 0.95
FEWEST_REPLICATES = 10  # with fewer, a standard error is itself too uncertain to decide anything
VERDICTS = ("reproduced", "not reproduced", "inconclusive")
COLUMNS = [
    "claim",
    "study",
    "verdict",
    "estimate",
    "lower",
    "upper",
    "criterion",
    "statement",
    "detail",
    "assumed",
]


class Comparison(NamedTuple):
    name: str
    estimate: float
    lower: float
    upper: float
    replicates: int
    left_out: int


def judge(results: Results) -> pd.DataFrame:
    """One row for each claim, with the estimate and interval of its least favourable comparison."""
    return pd.DataFrame([_judge(results, *item) for item in results.study["claims"].items()], columns=COLUMNS)


def _judge(results: Results, name: str, claim: dict[str, Any]) -> dict[str, Any]:
    pairs, absent = _pairs(results, claim)
    statistic, (low, high) = claim.get("statistic", "mean"), bounds(claim)
    scenarios = {entry.labels["scenario"] for pair in pairs for entry in pair if entry}
    row = {"claim": name, "study": results.name, "statement": claim["statement"], "verdict": "inconclusive"}
    row |= {"criterion": _criterion(claim), "assumed": assumptions(results, scenarios)}

    @cache
    def contributions(index: int, measure: str) -> np.ndarray | None:
        return _contributions(results, results.entries[index], measure, statistic)

    comparisons, tests = [], list(product(as_list(claim["measure"]), pairs))
    for measure, pair in tests:
        sides = [contributions(results.entries.index(entry), measure) for entry in pair if entry]
        known = [side for side in sides if side is not None]
        if len(known) < len(sides):
            absent.append(f"the {statistic.replace('_', ' ')} of {measure}")
        else:
            comparisons.append(_compare(_name(results, measure, *pair), known, len(tests), statistic))
    missing = f" This run lacks {', '.join(dict.fromkeys(absent))}." if absent else ""
    if not comparisons:
        return row | {"detail": missing.strip() or "Nothing in this run matches."}

    decidable = [c for c in comparisons if c.replicates >= FEWEST_REPLICATES]
    refuted = [c for c in decidable if c.upper < low or c.lower > high]
    holding = [c for c in decidable if low <= c.lower and c.upper <= high]
    unsettled = [c for c in comparisons if c not in holding]
    worst = min(refuted or unsettled or holding, key=lambda c: min(c.estimate - low, high - c.estimate))
    if refuted or not (unsettled or absent):
        row["verdict"] = "not reproduced" if refuted else "reproduced"
    detail = (
        f"Of {len(comparisons)} comparisons, {len(holding)} hold and {len(refuted)} fail. Least favourable: "
    )
    detail = f"{detail if len(comparisons) > 1 else 'For '}{worst.name}.{missing}"
    if len(decidable) < len(comparisons):
        detail += f" A verdict needs {FEWEST_REPLICATES} replicates."
    if left_out := sum(c.left_out for c in comparisons):
        detail += f" Left out for giving no value: {left_out} replicates."
    return row | {"estimate": worst.estimate, "lower": worst.lower, "upper": worst.upper, "detail": detail}


def _pairs(results: Results, claim: dict[str, Any]) -> tuple[list[tuple[Entry, Entry | None]], list[str]]:
    """Each selected entry with those it is compared to, which agree on every key that `minus` does not set."""
    where, of, minus = (claim.get(part, {}) for part in ("where", "of", "minus"))
    absent = [
        f"{key} {value}"
        for selector in (where, of, minus)
        for key, values in selector.items()
        for value in as_list(values)
        if not any(entry.matches({key: value}) for entry in results.entries)
    ]
    pairs: list[tuple[Entry, Entry | None]] = []
    for first, second in _selectors(of, minus, claim.get("in_order", False)):
        for entry in (e for e in results.entries if e.matches(where) and e.matches(first)):
            same = {
                k: v for k, v in entry.labels.items() if k != "censoring" or not entry.cell["own_censoring"]
            }
            partners = (e for e in results.entries if e is not entry and e.matches(same | second))
            pairs += [(entry, partner) for partner in partners] if second else [(entry, None)]
    return pairs, absent


def _selectors(of: dict[str, Any], minus: dict[str, Any], in_order: bool) -> Iterator[tuple[dict, ...]]:
    if not in_order:
        yield of, minus
        return
    for i in range(max((len(as_list(values)) for values in (*of.values(), *minus.values())), default=1)):
        yield tuple({k: as_list(v)[i % len(as_list(v))] for k, v in side.items()} for side in (of, minus))


def _contributions(results: Results, entry: Entry, measure: str, statistic: str) -> np.ndarray | None:
    """A value for each replicate, whose mean is the statistic and whose spread gives its standard error."""
    fits = results.fits(entry)
    x, truth = fits.measure(measure), results.truths(entry).get(measure)
    if x is None or (statistic not in ("mean", "sd") and truth is None):
        return None
    mean, sd, _ = mean_and_error(x)
    if statistic == "sd":
        x = sd + ((x - mean) ** 2 - mean_and_error((x - mean) ** 2)[0]) / (2 * sd or 1)
    elif truth is not None and statistic == "coverage":
        x = covered(fits.values, measure, truth)
    elif truth is not None and statistic != "mean":
        x = (x - truth) * (-1 if statistic == "absolute_bias" and mean < truth else 1)
    return None if x is None else by_replicate(fits, x, entry.cell["replicates"])


def _compare(name: str, sides: list[np.ndarray], tests: int, statistic: str) -> Comparison:
    shared = min(map(len, sides))
    x = sides[0][:shared] - (sides[1][:shared] if len(sides) > 1 else 0)
    estimate, _, error = mean_and_error(x)
    count = int(np.count_nonzero(~np.isnan(x)))
    if statistic == "coverage":  # all hits or all misses have no spread, so add two of each
        error = mean_and_error(np.append(x, [0, 0, 1, 1]))[2]
    half = error * stdtrit(max(count - 1, 1), 1 - (1 - LEVEL) / (2 * tests))
    return Comparison(name, estimate, estimate - half, estimate + half, count, shared - count)


def _name(results: Results, measure: str, entry: Entry, partner: Entry | None) -> str:
    varying = [key for key in entry.labels if len({e.labels[key] for e in results.entries}) > 1]
    differing = [key for key in varying if partner and partner.labels[key] != entry.labels[key]]
    sides = " minus ".join(
        describe_cell(results, e.labels, differing) for e in (entry, partner) if e and differing
    )
    place = describe_cell(results, entry.labels, [key for key in varying if key not in differing])
    return ", ".join(filter(None, [measure, sides, place]))


def _criterion(claim: dict[str, Any]) -> str:
    low, high = bounds(claim)
    quantity = (
        f"{claim.get('statistic', 'mean').replace('_', ' ')} of {' and '.join(as_list(claim['measure']))}"
    )
    limits = (
        f"above {low:g}"
        if high == np.inf
        else f"below {high:g}"
        if low == -np.inf
        else f"from {low:g} to {high:g}"
    )
    return f"{'difference in ' if claim.get('minus') else ''}{quantity} {limits}"


def verdict_counts(claims: pd.DataFrame) -> dict[str, int]:
    return {verdict: int((claims["verdict"] == verdict).sum()) for verdict in VERDICTS}


def tally(claims: pd.DataFrame) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in verdict_counts(claims).items())
