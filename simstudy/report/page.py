"""One self-contained HTML page for one or more studies."""

import re
from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from simstudy.config.papers import papers
from simstudy.config.plots import FigureSpec
from simstudy.engine.results import StoredResults
from simstudy.files import to_csv
from simstudy.plugins.code import object_name
from simstudy.report.claims import wording
from simstudy.report.claims.verdicts import FEWEST_REPLICATES, Judgement
from simstudy.report.commands import rerun_command
from simstudy.report.formatting import MARK, Table, interval
from simstudy.report.tables import Tables, measures
from simstudy.report.words import Words, departure_note, replicate_counts, scenario_assumptions

MOST_ROWS = 1_000


class Section(NamedTuple):
    results: StoredResults
    pictures: list[tuple[FigureSpec, bytes]]  # as PNG
    judgements: list[Judgement]


def render_page(title: str, sections: Sequence[Section]) -> str:
    from jinja2 import Environment, StrictUndefined

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"base64": _base64, "file_name": lambda text: re.sub(r"\W+", "-", text.lower()).strip("-")}
    template = environment.from_string(Path(__file__).with_name("page.html.jinja").read_text(encoding="utf-8"))
    names = dict.fromkeys(section.results.manifest["paper"] for section in sections)
    return template.render(
        title=title,
        mark=MARK,
        papers=[papers()[name] for name in names if name],
        studies=[_study(section, f"s{index}") for index, section in enumerate(sections)],
        headlines=wording.headlines([judgement for section in sections for judgement in section.judgements]),
        fewest=FEWEST_REPLICATES,
        most_rows=MOST_ROWS,
        row_name=_row_name,
    )


def _base64(content: str | bytes) -> str:
    return b64encode(content.encode("utf-8-sig") if isinstance(content, str) else content).decode()


def _row_name(table: Table, row: list[str]) -> str:
    """A row's labels as one cell, which can stay in view while the rest scrolls."""
    parts = zip(table.header[: table.labels], row)
    return ", ".join(
        f"{key} = {value}" if re.fullmatch(r"[-\d.e%]+", value) else value for key, value in parts if value != "–"
    )


def _study(section: Section, anchor: str) -> dict[str, Any]:
    results = section.results
    tables = Tables(results)
    first, *further = tables.means()
    paper = papers().get(results.manifest["paper"] or "")
    figures = {
        spec.name: {"anchor": f"{anchor}-{spec.name}", "heading": spec.heading, "title": spec.title, "png": png}
        for spec, png in section.pictures
    }
    main = [first, *tables.performance(), *wording.published_tables(section.judgements)]
    return {
        "anchor": anchor,
        "name": results.name,
        "title": results.study["title"] or results.name,
        "authors": paper and paper.authors,
        "complete": results.complete,
        "departure": departure_note(results),
        "figures": list(figures.values()),
        "claims": [_claim(judgement, figures, section, anchor) for judgement in section.judgements],
        "main_tables": [table for table in main if table.rows],
        "other_tables": [table for table in (*further, tables.differences(), tables.population()) if table.rows],
        "summary": to_csv(results.summary()),
        "problems": tables.problems_by_cell(),
        "design": _design(results),
        "command": rerun_command(results),
        "seed": results.manifest["seed"],
        "versions": ", ".join(f"{name} {version}" for name, version in results.manifest["versions"].items()),
        "config": yaml.safe_dump(results.study, sort_keys=False, allow_unicode=True, default_flow_style=None),
    }


def _claim(judgement: Judgement, figures: dict[str, Any], section: Section, anchor: str) -> dict[str, Any]:
    claim = judgement.claim
    paper = papers().get(judgement.results.manifest["paper"] or "")
    showing = [spec.name for spec, _ in section.pictures if set(spec.measures) & set(claim.measures)]
    names = [name for name in claim.figures if name in figures] or showing[:1]
    links = [(figures[name]["anchor"], figures[name]["heading"] or figures[name]["title"]) for name in names]
    return {
        "verdict": judgement.verdict,
        "statement": claim.statement,
        "detail": wording.detail(judgement),
        "reason": claim.reason,
        "number": interval(*wording.shown_interval(judgement)),
        "criterion": wording.criterion(judgement),
        "links": links or [(anchor, "The tables")],
        "rests_on": [(f"{paper.name}-{name}", name.replace("_", " ")) for name in claim.rests_on] if paper else [],
        "assumed": ""
        if paper and not judgement.on_stand_ins
        else scenario_assumptions(judgement.results, judgement.scenarios),
    }


def _design(results: StoredResults) -> dict[str, Any]:
    study = results.study
    words = Words(results)
    factors = {
        key: dict.fromkeys(words.value(key, entry.labels[key]) for entry in results.entries) for key in results.keys[1:]
    }
    replicates = f"{replicate_counts(results.entries)} replicates a cell"
    if study["target_mcse"]:
        replicates += f", until the Monte Carlo standard error is {study['target_mcse']:g} or the cap is reached"
    methods: dict[str, list[str]] = {}
    for label, config in study["methods"].items():
        methods.setdefault(str(config.get("description") or object_name(config["_target_"])), []).append(
            words.value("method", label)
        )
    estimands = dict.fromkeys(row.numbers["estimand"] for row in results.rows if row.numbers.get("estimand"))
    return {
        "aims": study["aims"],
        "estimands": study["estimands"] or "; ".join(estimands),
        "scenarios": {
            words.value("scenario", name): config.get("description") or ""
            for name, config in study["scenarios"].items()
        },
        "assumed": scenario_assumptions(results, study["scenarios"]),
        "factors": [*(f"{words.key(key)}: {', '.join(values)}" for key, values in factors.items()), replicates],
        "methods": methods,
        "measures": ", ".join(
            words.measure(name) + " (primary)" * (name == results.primary) for name in measures(results)
        ),
    }
