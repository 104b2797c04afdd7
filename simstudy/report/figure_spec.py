"""What to draw: the papers' figures from their configs, and fitting plots for any study."""

import re
from dataclasses import dataclass, field
from typing import Any

from simstudy.config.catalogue import built_in, read
from simstudy.engine.results import Entry, Results
from simstudy.report.labels import key_name, measure_name, varying_keys
from simstudy.report.tables import main_measures


@dataclass(frozen=True)
class FigureSpec:
    """`panels` lists the keys that tell panels apart. The last one runs across, unless `wrap` sets the columns."""

    name: str
    title: str
    study: str
    kind: str
    measures: list[str]
    x: str = ""
    panels: list[str] = field(default_factory=list)
    y: str = ""  # the axis label, if not the measures' names
    where: dict[str, Any] = field(default_factory=dict)
    wrap: int | None = None
    share_y: bool = True
    names: dict[str, str] = field(default_factory=dict)  # of measures
    groups: dict[str, list[Any]] = field(default_factory=dict)  # of x values, coloured alike
    note: str = ""
    most_replicates: int | None = None

    def entries(self, results: Results) -> list[Entry]:
        return [entry for entry in results.entries if entry.matches(self.where)]

    def measure_name(self, measure: str) -> str:
        return self.names.get(measure, measure_name(measure))


def paper_figures() -> dict[str, FigureSpec]:
    paths = sorted(built_in("figure").items(), key=lambda item: (not item[0].startswith("zhao"), item[0]))
    return {name: FigureSpec(name, **read(path)) for name, path in paths}


def automatic_figures(results: Results) -> list[FigureSpec]:
    """Boxplots of the main measures, mean curves over each swept number, and any curves that methods return."""
    keys, specs = varying_keys(results), list[FigureSpec]()
    present = {
        m for m, mean in results.summary()[["measure", "mean"]].itertuples(index=False) if mean == mean
    }
    measures = [
        m for m in main_measures(results) if m in present and (m != "value" or "regret" not in present)
    ]

    def levels(key: str) -> set[Any]:
        return {entry.labels[key] for entry in results.entries} - {None}

    def add(name: str, title: str, kind: str, measure: str, x: str, by: list[str]) -> None:
        name = re.sub(r"[^\w.-]+", "_", name)[:100]
        name += "_" * sum(spec.name.rstrip("_") == name.rstrip("_") for spec in specs)
        specs.append(
            FigureSpec(name, title, results.name, kind, [measure], x, [key for key in by if key != x])
        )

    for measure in measures:
        x = (
            "method"
            if len(levels("method")) > 1 or not keys
            else max(reversed(keys), key=lambda k: len(levels(k)))
        )
        add(f"boxes-{measure}", f"{measure_name(measure)} in each replicate", "boxes", measure, x, keys)
        for key in keys:
            if key != "scenario" and len(levels(key)) > 1:
                add(
                    f"curves-{measure}-{key}",
                    f"{measure_name(measure)} by {key_name(key)}",
                    "curves",
                    measure,
                    key,
                    keys,
                )
    first_cell = results.entries[: len(levels("method"))]
    for name in dict.fromkeys(name for entry in first_cell for name in results.fits(entry).curves):
        add(f"overlay-{name}", f"{measure_name(name)}: the first replicates", "overlay", name, "", keys)
    return specs
