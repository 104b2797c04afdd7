"""One self-contained HTML page for one or more studies."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

from simstudy.engine.results import Results
from simstudy.report import tables
from simstudy.report.claims import FEWEST_REPLICATES, verdict_counts
from simstudy.report.labels import assumptions, key_name, measure_name, replicate_counts, value_name

MOST_ROWS = 1_000
Pictures = Sequence[tuple[str, bytes]]  # each one's caption and PNG


def render_page(title: str, sections: Sequence[tuple[Results, Pictures]], claims: pd.DataFrame) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = environment.from_string(
        Path(__file__).with_name("page.html.jinja").read_text(encoding="utf-8")
    )
    return template.render(
        title=title,
        studies=[_section(*section) for section in sections],
        claims=claims.to_dict("records"),
        counts=verdict_counts(claims),
        interval=tables.interval,
        fewest=FEWEST_REPLICATES,
        most_rows=MOST_ROWS,
    )


def _section(results: Results, pictures: Pictures) -> dict[str, Any]:
    study, manifest, summary = results.study, results.manifest, results.summary()
    factors = {
        key: dict.fromkeys(value_name(key, e.labels[key]) for e in results.entries)
        for key in results.keys[1:]
    }
    replicates = f"{replicate_counts(results.entries)} replicates a cell"
    if study["target_mcse"]:
        replicates += (
            f", until the Monte Carlo standard error is {study['target_mcse']:g} or the cap is reached"
        )
    methods: dict[str, list[str]] = {}
    for label, config in study["methods"].items():
        methods.setdefault(config.get("description") or config["_target_"], []).append(label)
    measures = [
        measure_name(m) + " (primary)" * (m == results.primary) for m in dict.fromkeys(summary["measure"])
    ]
    known = ", ".join(dict.fromkeys(summary.loc[summary["truth"].notna(), "measure"]))
    return {
        "name": results.name,
        "title": study["title"] or results.name,
        "complete": results.complete,
        "aims": study["aims"] or "Not stated.",
        "estimands": study["estimands"] or (f"The true values of {known}." if known else "Not stated."),
        "scenarios": {name: config.get("description") or "" for name, config in study["scenarios"].items()},
        "assumed": assumptions(results, study["scenarios"]),
        "factors": [
            *(f"{key_name(key)}: {', '.join(values)}" for key, values in factors.items()),
            replicates,
        ],
        "methods": methods,
        "measures": ", ".join(measures),
        "pictures": [(caption, b64encode(png).decode()) for caption, png in pictures],
        "tables": {
            "Means, with Monte Carlo standard errors": tables.overview(results),
            "Bias, RMSE and coverage": tables.estimates(results),
            "Paired differences": tables.differences(results),
            "Censoring weights": tables.weights(results),
            "Population values and solved parameters": tables.truth(results),
        },
        "problems": tables.problems(results),
        "command": manifest["command"],
        "seed": manifest["seed"],
        "versions": ", ".join(f"{name} {version}" for name, version in manifest["versions"].items()),
        "config": yaml.safe_dump(study, sort_keys=False, allow_unicode=True, default_flow_style=None),
    }
