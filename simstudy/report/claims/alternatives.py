"""The verdicts under other readings of a paper's assumptions, which are kept in one table beside the results.

Those runs are long, so they are made only on request. Each row also holds the estimate of the main run that it
was made beside, and counts only for a main run that gives the same.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from simstudy.config.papers import Alternative, papers
from simstudy.digests import digest
from simstudy.report.claims.verdicts import VERDICTS, Check, Judgement

FILE = "alternatives.csv"
COLUMNS = ["study", "claim", "alternative", "verdict", "estimate", "lower", "upper", "main_estimate", "settings"]
_SAME_ESTIMATE = 1e-4  # on another processor, a solver may stop elsewhere within its tolerance


def record(main: Sequence[Judgement], alternative: Alternative, under_it: Sequence[Judgement]) -> list[list]:
    return [
        [
            own.results.name,
            own.claim.name,
            alternative.name,
            other.as_run,
            *other.worst.interval,
            own.worst.interval.estimate,
            _settings(own, alternative),
        ]
        for own, other in zip(main, under_it)
        if own.worst and other.worst and any(check.alternative == alternative for check in _checks(own, _empty()))
    ]


def read(folder: Path) -> pd.DataFrame:
    path = folder / FILE
    if not path.is_file() or not path.read_bytes().startswith(",".join(COLUMNS).encode()):
        return _empty()
    return pd.read_csv(path, dtype={"settings": str})


def with_alternatives(judgements: Sequence[Judgement], folder: Path) -> list[Judgement]:
    table = read(folder)
    return [judgement.with_checks(_checks(judgement, table)) for judgement in judgements]


def _empty() -> pd.DataFrame:
    return pd.DataFrame(columns=COLUMNS)


def _checks(judgement: Judgement, table: pd.DataFrame) -> list[Check]:
    paper = papers().get(judgement.results.manifest["paper"] or "")
    checks = []
    for assumption in (paper.assumptions[name] for name in judgement.claim.rests_on) if paper else ():
        for alternative in assumption.alternatives:
            if alternative.study == judgement.results.manifest["source"]:
                checks.append(Check(assumption, alternative, _recorded(judgement, alternative, table)))
    return checks


def _recorded(judgement: Judgement, alternative: Alternative, table: pd.DataFrame) -> str | None:
    estimate = judgement.worst.interval.estimate if judgement.worst else np.nan
    rows = table[table["settings"] == _settings(judgement, alternative)]
    verdicts = [row.verdict for row in rows.itertuples() if abs(row.main_estimate - estimate) < _SAME_ESTIMATE]
    return verdicts[0] if verdicts and verdicts[0] in VERDICTS else None


def _settings(judgement: Judgement, alternative: Alternative) -> str:
    """Names what was judged, so that an edit to the study, claim or alternative outdates the row."""
    study = judgement.results.study
    claim = {
        key: value
        for key, value in study["claims"][judgement.claim.name].items()
        if key not in ("statement", "reason", "figure")
    }
    return digest(
        claim, alternative.overrides, [study[key] for key in ("seed", "replicates", "n", "censoring", "sweep")]
    )
