"""Verdicts in words, and as tables."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from simstudy.report.claims.comparisons import Comparison
from simstudy.report.claims.verdicts import FEWEST_REPLICATES, NOT_JUDGED, VERDICTS, Judgement
from simstudy.report.formatting import Table, interval
from simstudy.report.words import (
    Words,
    departure_note,
    scenario_assumptions,
    sentence_case,
    statistic_title,
    varying_keys,
)

COLUMNS = ["claim", "study", "verdict", "estimate", "lower", "upper", "criterion", "statement", "detail", "assumed"]
COLUMNS += ["settings", "rests_on", "depends_on", "verdict_as_run"]
PRINTED = "printed"
STAND_IN = "stand-in"


def criterion(judgement: Judgement) -> str:
    claim = judgement.claim
    if claim.published:
        return "agreement with the published figures, within the Monte Carlo error of both"
    measures = " and ".join(map(Words(judgement.results).measure, claim.measures))
    quantity = f"{'difference in ' * bool(claim.minus)}{statistic_title(claim.statistic)} of {measures}"
    if claim.high == np.inf:
        return f"{quantity} above {claim.low:g}"
    if claim.low == -np.inf:
        return f"{quantity} below {claim.high:g}"
    return f"{quantity} from {claim.low:g} to {claim.high:g}"


def detail(judgement: Judgement) -> str:
    """The reason for the verdict."""
    comparisons, absent = judgement.evidence
    if judgement.verdict == NOT_JUDGED:
        return departure_note(judgement.results)
    sentences = []
    if judgement.worst and len(comparisons) > 1:
        counts = f"Of {len(comparisons)} comparisons, {len(judgement.holding)} hold and {len(judgement.refuted)} fail."
        sentences.append(f"{counts} Least favourable: {_name(judgement, judgement.worst)}.")
    elif judgement.worst:
        sentences.append(f"For {_name(judgement, judgement.worst)}.")
    if absent:
        sentences.append(f"This run lacks {', '.join(dict.fromkeys(absent))}.")
    if any(comparison.replicates < FEWEST_REPLICATES and not comparison.without_interval for comparison in comparisons):
        sentences.append(f"A verdict needs {FEWEST_REPLICATES} replicates.")
    if not all(comparison.is_precise for comparison in comparisons):
        sentences.append(
            "To confirm a figure, a run needs about half as many replicates as the published one, or more."
        )
    without_interval = sum(comparison.without_interval for comparison in comparisons)
    if without_interval:
        sentences.append(
            f"No verdict is possible where replicates gave an estimate but no interval, as {without_interval} did."
        )
    left_out = sum(comparison.left_out for comparison in comparisons)
    if left_out:
        sentences.append(f"Left out for giving no value: {left_out} replicates.")
    if judgement.changed_by:
        others = "; ".join(f"{check.verdict} if {check.alternative.statement}" for check in judgement.changed_by)
        sentences.append(f"It is {judgement.as_run} as run, but {others}.")
    unrun = [check.alternative.statement for check in judgement.checks if check.verdict is None]
    if unrun:
        sentences.append(
            f"The verdict may differ if {', or if '.join(unrun)}: `simstudy reproduce --alternatives` checks that."
        )
    return " ".join(sentences) or "Nothing in this run matches."


def _name(judgement: Judgement, comparison: Comparison) -> str:
    results = judgement.results
    words = Words(results)
    entry, partner = comparison[:2]
    varying = varying_keys(results) + ["method"] * (len(results.study["methods"]) > 1)
    differing = [key for key in varying if partner and partner.labels[key] != entry.labels[key]]
    sides = " minus ".join(words.cell(each.labels, differing) for each in (entry, partner) if each and differing)
    place = words.cell(entry.labels, [key for key in varying if key not in differing])
    return ", ".join(filter(None, [words.measure(comparison.measure), sides, place]))


def shown_interval(judgement: Judgement) -> tuple[float, float, float]:
    return judgement.worst.interval if judgement.worst else (np.nan, np.nan, np.nan)


def settings(judgement: Judgement) -> str:
    return STAND_IN if judgement.on_stand_ins else PRINTED if judgement.results.manifest["paper"] else ""


def frame(judgements: Sequence[Judgement]) -> pd.DataFrame:
    """One row for each claim, with the estimate and interval of its least favourable comparison."""
    rows = [
        [
            *(each.claim.name, each.results.name, each.verdict, *shown_interval(each)),
            *(criterion(each), each.claim.statement, detail(each), scenario_assumptions(each.results, each.scenarios)),
            *(settings(each), " ".join(each.claim.rests_on)),
            " ".join(dict.fromkeys(check.assumption.name for check in each.changed_by)),
            each.verdict if each.verdict == NOT_JUDGED else each.as_run,
        ]
        for each in judgements
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def headlines(judgements: Sequence[Judgement]) -> dict[str, dict[str, int]]:
    """The number of each verdict, with claims on a paper's printed settings apart from those on stand-ins."""
    titles = {
        PRINTED: "Claims on printed settings",
        STAND_IN: "Claims on our stand-ins, which are no verdict on the paper",
        "": "Claims",
    }
    counts = {
        title: Counter(each.verdict for each in judgements if settings(each) == kind) for kind, title in titles.items()
    }
    return {
        title: {verdict: found[verdict] for verdict in VERDICTS if found[verdict]}
        for title, found in counts.items()
        if found
    }


def verdict_tables(judgements: Sequence[Judgement]) -> list[Table]:
    tables = []
    for kind in dict.fromkeys(sorted(map(settings, judgements))):
        own = [each for each in judgements if settings(each) == kind]
        ((title, counts),) = headlines(own).items()
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        rows = [[each.results.name, each.claim.name, each.verdict, interval(*shown_interval(each))] for each in own]
        notes = dict.fromkeys(filter(None, (departure_note(each.results) for each in own)))
        tables.append(
            Table(f"{title}: {tally}", ["Study", "Claim", "Verdict", "Estimate (95% interval)"], rows, 2, tuple(notes))
        )
    return tables


def side_by_side(judgement: Judgement) -> Table:
    """A claim's published figures beside this run's."""
    words = Words(judgement.results)
    keys = [*varying_keys(judgement.results), "method"]
    rows = [
        [
            *(words.value(key, c.entry.labels[key]) for key in keys),
            sentence_case(words.measure(c.measure) if c.statistic == "mean" else statistic_title(c.statistic)),
            *(f"{c.published:.4g}", f"{c.ours:.4g}", f"{c.z:.2f}"),
        ]
        for c in judgement.evidence.comparisons
    ]
    source = judgement.claim.published.source if judgement.claim.published else ""
    notes = (
        *([f"Published figures: {source}"] * bool(source)),
        "z is the difference over the Monte Carlo error of both.",
    )
    header = [*map(words.key, keys), "Statistic", "Published", "This run", "z"]
    return Table(f"Beside the published figures ({judgement.claim.name})", header, rows, len(keys) + 1, notes)


def published_tables(judgements: Sequence[Judgement]) -> list[Table]:
    return [side_by_side(each) for each in judgements if each.claim.published and each.verdict != NOT_JUDGED]
