"""The comparisons that a claim makes, each with an interval. Together, the intervals hold at 95%."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from simstudy.config.catalogue import as_list
from simstudy.config.claims import Claim, Published, PublishedFigure, Selector
from simstudy.engine.results import Entry, StoredResults
from simstudy.evaluation.intervals import LEVEL, Interval, count, paired_binomial_interval, t_interval
from simstudy.evaluation.statistics import Statistic, compute

_LEAST_PRECISION = 1.5  # our Monte Carlo error may be this many times the published one, and still confirm it


class Comparison(NamedTuple):
    entry: Entry
    partner: Entry | None
    measure: str
    statistic: str
    interval: Interval
    replicates: int
    left_out: int  # replicates that gave no value
    without_interval: int = 0  # replicates that gave a value, but nothing to judge it by
    published: float = np.nan
    ours: float = np.nan
    z: float = np.nan
    is_precise: bool = True


class Evidence(NamedTuple):
    comparisons: list[Comparison]
    absent: list[str]  # what the claim names, but the run lacks


def gather(results: StoredResults, claim: Claim) -> Evidence:
    absent = [
        f"{key} {value}"
        for selector in (claim.where, claim.of, claim.minus)
        for key, values in selector.items()
        for value in as_list(values)
        if not any(entry.matches({key: value}) for entry in results.entries)
    ]
    if claim.published is not None:
        return _against_published(results, claim, claim.published, absent)
    tests = list(product(claim.measures, _pairs(results, claim)))
    level = 1 - (1 - LEVEL) / max(len(tests), 1)
    comparisons = []
    for measure, (entry, partner) in tests:
        sides = [_side(results, each, measure, claim.statistic) for each in (entry, partner) if each]
        known = [side for side in sides if side is not None]
        if len(known) < len(sides):
            absent.append(f"the {claim.statistic.replace('_', ' ')} of {measure}")
        else:
            comparisons.append(Comparison(entry, partner, measure, claim.statistic, *_compare(known, level)))
    return Evidence(comparisons, absent)


class _Side(NamedTuple):
    statistic: Statistic
    values: int  # how many replicates gave one


def _side(results: StoredResults, entry: Entry, measure: str, name: str) -> _Side | None:
    series = results.series(entry, measure)
    statistic = None if series is None else compute(name, series)
    return None if series is None or statistic is None else _Side(statistic, count(series.values))


def _compare(sides: list[_Side], level: float) -> tuple[Interval, int, int, int]:
    """Replicates of the same number are paired. Those of different cells are independent, which does no harm."""
    statistics = [side.statistic for side in sides]
    without_interval = sum(max(side.values - count(side.statistic.influence), 0) for side in sides)
    shared = min(len(statistic.influence) for statistic in statistics)
    x = statistics[0].influence
    if len(sides) == 1:
        found = statistics[0].interval(level)
    else:
        x = x[:shared] - statistics[1].influence[:shared]
        binary = all(statistic.is_proportion for statistic in statistics)
        found = paired_binomial_interval(x, level) if binary else t_interval(x, level)
    return found, count(x), max(shared - count(x) - without_interval, 0), without_interval


def _selected(results: StoredResults, claim: Claim, selector: Selector) -> list[Entry]:
    chosen = (entry for entry in results.entries if entry.matches(claim.where) and entry.matches(selector))
    return [entry for entry in chosen if not (claim.unless and entry.matches(claim.unless))]


def _pairs(results: StoredResults, claim: Claim) -> Iterator[tuple[Entry, Entry | None]]:
    """Each selected entry with those it is compared to, which agree on every key that `minus` does not set."""
    for first, second in _selectors(claim):
        for entry in _selected(results, claim, first):
            same = {k: v for k, v in entry.labels.items() if k != "censoring" or not entry.cell["own_censoring"]}
            if second:
                yield from (
                    (entry, other) for other in results.entries if other is not entry and other.matches(same | second)
                )
            else:
                yield entry, None


def _selectors(claim: Claim) -> Iterator[tuple[Selector, ...]]:
    sides = (claim.of, claim.minus)
    if not claim.in_order:
        yield sides
        return
    for i in range(max((len(as_list(values)) for side in sides for values in side.values()), default=1)):
        yield tuple({key: as_list(values)[i % len(as_list(values))] for key, values in side.items()} for side in sides)


def _against_published(results: StoredResults, claim: Claim, published: Published, absent: list[str]) -> Evidence:
    (measure,) = claim.measures
    selected = _selected(results, claim, claim.of)
    matches = [
        (figure, [entry for entry in selected if entry.matches(figure.selector)]) for figure in published.figures
    ]
    critical = float(ndtri(1 - (1 - LEVEL) / (2 * max(sum(len(entries) for _, entries in matches), 1))))
    comparisons = []
    unmatched = 0
    for figure, entries in matches:
        sides = [(entry, _side(results, entry, measure, figure.statistic)) for entry in entries]
        known = [(entry, side) for entry, side in sides if side is not None]
        comparisons += [_against(entry, measure, side, figure, published, critical) for entry, side in known]
        unmatched += not known
    return Evidence(comparisons, absent + [f"{unmatched} of the {len(matches)} published figures"] * bool(unmatched))


def _against(
    entry: Entry, measure: str, side: _Side, figure: PublishedFigure, published: Published, critical: float
) -> Comparison:
    """Our figure less the published one, with the Monte Carlo error of both."""
    statistic = side.statistic
    replicates = max(count(statistic.influence), 1)
    ours = statistic.mcse
    theirs = figure.mcse if figure.mcse is not None else ours * (replicates / (published.replicates or 1)) ** 0.5
    if statistic.is_proportion and published.replicates:
        pooled = np.average([statistic.estimate, figure.value], weights=[replicates, published.replicates])
        spread = max(pooled * (1 - pooled), 1 / (replicates + published.replicates))
        ours, theirs = (np.sqrt(spread / number) for number in (replicates, published.replicates))
    gap = statistic.estimate - figure.value
    error = float(np.hypot(ours, theirs))
    margin = critical * error + published.rounding
    return Comparison(
        entry,
        None,
        measure,
        figure.statistic,
        *(Interval(gap, gap - margin, gap + margin), *_compare([side], LEVEL)[1:]),
        published=figure.value,
        ours=statistic.estimate,
        z=gap / error if error else 0.0,
        is_precise=ours <= _LEAST_PRECISION * theirs,
    )
