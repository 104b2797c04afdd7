"""Which plots suit a study's results. The choice follows the kind of each result and the size of the grid."""

import math
from dataclasses import replace

from simstudy.config.plots import FigureSpec, listed_figures, shared_options
from simstudy.config.vocabulary import word
from simstudy.engine.results import Entry, Row, StoredResults
from simstudy.errors import InputError, check_choice
from simstudy.report.tables import measures
from simstudy.report.words import Words, sentence_case, statistic_title, varying_keys

MOST_PANELS = 12
MOST_CURVES = 6  # in one panel
_MOST_FURTHER_MEASURES = 3


def entries_of(results: StoredResults, spec: FigureSpec) -> list[Entry]:
    """Those that the figure shows, with methods in its order. A method that never gives its measures is left out."""
    giving = {row.entry.method for row in results.rows if row.measure in spec.measures or row.measure is None}
    chosen = [entry for entry in results.entries if entry.matches(spec.where)]
    chosen = [entry for entry in chosen if entry.method in giving] or chosen
    cells = {id(cell): index for index, cell in enumerate(results.manifest["cells"])}
    place = {method: index for index, method in enumerate(spec.order)}
    return sorted(chosen, key=lambda entry: (cells[id(entry.cell)], place.get(entry.method, len(place))))


def study_figures(results: StoredResults) -> list[FigureSpec]:
    """Those that the study lists, or else several of its primary measure and one of each other main one."""
    listed = listed_figures(results.study["plots"])
    if listed:
        return [completed(results, spec) for spec in listed]
    base = FigureSpec.parse("plot", shared_options(results.study["plots"]))
    present = {row.measure for row in results.rows if row.measure and not math.isnan(row.numbers["mean"])}
    names = [name for name in measures(results) if name in present]
    main = [
        name for name in names if name == results.primary or not (word(name).detail or word(name).instead in present)
    ]
    specs = []
    for index, name in enumerate(main[: 1 + _MOST_FURTHER_MEASURES]):
        specs += _suited(results, replace(base, measures=[name]))[: 1 if index else None]
    first_cell = [entry for entry in results.entries if entry.cell is results.entries[0].cell]
    for name in dict.fromkeys(name for entry in first_cell for name in results.fits(entry).curves):
        specs.append(replace(base, measures=[name], kind="overlay"))

    named: dict[str, FigureSpec] = {}
    for spec in specs:
        parts = [
            spec.kind,
            *([spec.statistic] if spec.statistic != "mean" else []),
            spec.measures[0],
            *([spec.x] if spec.kind == "curves" else []),
        ]
        name = FigureSpec.parse("-".join(map(str, parts)), {}).name
        while name in named:
            name += "_"
        named[name] = completed(results, replace(spec, name=name))
    return list(named.values())


def _rows(results: StoredResults, spec: FigureSpec) -> list[Row]:
    return [row for row in results.rows if row.measure == spec.measures[0] and row.entry.matches(spec.where)]


def _suited(results: StoredResults, spec: FigureSpec) -> list[FigureSpec]:
    """The plots that suit one measure, the best first."""
    rows = _rows(results, spec)
    entries = entries_of(results, spec)
    methods = len({entry.method for entry in entries})
    cells = len({id(entry.cell) for entry in entries})
    levels = {key: len({entry.labels[key] for entry in entries}) for key in varying_keys(results, entries)}
    across = [
        key
        for key in sorted(levels, key=lambda key: -levels[key])
        if key != "scenario" and cells / levels[key] <= MOST_PANELS
    ]
    curves = [replace(spec, kind="curves", x=key) for key in across if methods <= MOST_CURVES]
    widest = 1 if methods > 1 else max(levels.values(), default=1)
    fits_panels = cells / widest <= MOST_PANELS

    def by_cell(statistic: str) -> list[FigureSpec]:
        if fits_panels or methods > MOST_CURVES:
            return [replace(spec, kind="lollipop", statistic=statistic)]
        return [replace(spec, kind="nested", statistic=statistic)]

    if spec.statistic != "mean":
        return by_cell(spec.statistic)
    if any(row.numbers["kind"] == "proportion" for row in rows):
        return curves[:1] or by_cell("mean")
    suited = [replace(spec, kind="boxes")] if fits_panels else []
    if any("coverage" in row.numbers for row in rows):
        suited += by_cell("bias")
        return suited + ([replace(spec, kind="zip")] if len(entries) <= MOST_PANELS else by_cell("coverage"))
    return suited + (curves or ([] if fits_panels and len(entries) <= MOST_CURVES else by_cell("mean")))


def completed(results: StoredResults, spec: FigureSpec) -> FigureSpec:
    """With its names checked, and whatever it leaves open chosen."""
    spec = replace(spec, measures=spec.measures or [results.primary])
    keys = [*results.keys, "method"]
    for key in (*spec.panels, *spec.where, *([spec.x] if spec.x else [])):
        check_choice(f"key (in plot '{spec.name}')", key, keys)
    entries = entries_of(results, spec)
    if not entries:
        raise InputError(f"Plot '{spec.name}' has nothing to show: no result has {spec.where}.")
    known = {row.measure for row in results.rows if row.measure}
    if not known >= set(spec.measures):
        curves = {name for entry in entries for name in results.fits(entry).curves}
        for measure in spec.measures:
            check_choice(f"measure (in plot '{spec.name}')", measure, sorted(known | curves))
        spec = replace(spec, kind=spec.kind or "overlay")
    if spec.kind is None:
        best = replace(spec, kind="curves") if spec.x in results.keys else _suited(results, spec)[0]
        spec = replace(best, x=spec.x or best.x)
    _check_kind(results, spec)
    return replace(
        spec,
        x=spec.x or _default_x(results, spec, entries),
        title=_title(results, spec) if spec.title is None else spec.title,
    )


def _check_kind(results: StoredResults, spec: FigureSpec) -> None:
    rows = _rows(results, spec)
    if spec.kind == "boxes" and rows and all(row.numbers["kind"] == "proportion" for row in rows):
        raise InputError(
            f"{spec.measures[0]} is only ever 0 or 1, so boxes would show nothing. Use curves or lollipop."
        )
    needed = "coverage" if spec.kind == "zip" else "bias" if "bias" in spec.statistic else spec.statistic
    if rows and spec.kind != "overlay" and not any(needed in row.numbers for row in rows):
        raise InputError(f"{spec.measures[0]} has no {needed}: that needs its true value or its standard errors.")


def _default_x(results: StoredResults, spec: FigureSpec, entries: list[Entry]) -> str | None:
    keys = varying_keys(results, entries)
    most_levels = max(reversed(keys), key=lambda key: len({entry.labels[key] for entry in entries}), default=None)
    if spec.kind == "curves":
        return "n" if "n" in keys else most_levels or "n"
    if spec.kind in ("boxes", "lollipop"):
        return "method" if len({entry.method for entry in entries}) > 1 else most_levels or "method"
    return None


def _title(results: StoredResults, spec: FigureSpec) -> str:
    words = Words(results, spec.labels)
    name = " and ".join(map(words.measure, spec.measures))
    if spec.statistic != "mean":
        name = f"{sentence_case(statistic_title(spec.statistic))}: {name}"
    endings = {
        "boxes": " in each replicate",
        "zip": ": the 95% interval of each replicate",
        "overlay": ": the first replicates",
    }
    return name + endings.get(spec.kind or "", "")
