"""Laying a figure out in panels, with its legend and the note on what it rests on."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from simstudy.engine.results import Entry, Results
from simstudy.report import panels
from simstudy.report.figure_spec import FigureSpec
from simstudy.report.labels import assumptions, describe_cell, replicate_counts, varying_keys
from simstudy.report.style import RC, literal

MOST_PANELS = 36
_KINDS: dict[str, Callable[..., dict[str, Any]]] = {
    "boxes": panels.boxes,
    "curves": panels.curves,
    "overlay": panels.overlay,
}


def draw(results: Results, spec: FigureSpec) -> Figure:
    entries = spec.entries(results)
    # Any key that varies and has no other place tells panels apart, so that cells are never pooled.
    spare = [*varying_keys(results), *(["method"] if spec.kind != "curves" else [])]
    spare = [k for k in spare if k != spec.x and len({entry.labels[k] for entry in entries}) > 1]
    keys = [key for key in dict.fromkeys([*spec.panels, *spare]) if key in entries[0].labels]
    groups: dict[tuple, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(tuple(entry.labels[key] for key in keys), []).append(entry)
    shown = list(groups.values())[:MOST_PANELS]

    boxes = len({entry.labels[spec.x] for entry in entries}) if spec.kind == "boxes" else 0
    across = len({key[-1] for key in groups}) if keys else 1
    columns = min(spec.wrap or (1 if boxes > 9 else across if across <= 4 else 3), len(shown))
    rows = math.ceil(len(shown) / columns)
    width = max(7.2, 0.44 * boxes * columns, 2.3 * columns)
    note = textwrap.fill(_note(results, spec, entries, len(groups)), int(width * 17.5))
    with mpl.rc_context(RC):
        note_height = 0.14 * (note.count("\n") + 1) + 0.1
        height = (2.25 if rows > 1 else 3) * rows + 0.8 + note_height
        figure = Figure(figsize=(width, height), layout="constrained")
        grid = figure.subplots(rows, columns, sharey=spec.share_y, squeeze=False).ravel()
        legend: dict[str, Any] = {}
        for index, (axes, members) in enumerate(zip(grid, shown)):
            legend |= _KINDS[spec.kind](axes, results, spec, members)
            title = describe_cell(results, members[0].labels, keys, titles=True)
            axes.set_title(literal(textwrap.fill(title, int(width / columns * 12.5))))
            if index % columns:
                axes.set_ylabel("")
            if index + columns < len(shown):
                axes.set_xlabel("")
        for axes in grid[len(shown) :]:
            axes.remove()
        _decorate(figure, spec.title, legend, note, note_height)
    return figure


def _decorate(figure: Figure, title: str, legend: dict[str, Any], note: str, note_height: float) -> None:
    width, height = figure.get_size_inches()
    per_row = max(1, min(len(legend), int(width / (0.5 + 0.055 * max(map(len, legend), default=1)))))
    bottom = (note_height + 0.2 * math.ceil(len(legend) / per_row) + 0.05) / height
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom))
    figure.suptitle(literal(title))
    figure.text(0.01, 0.06 / height, literal(note), fontsize=7, color="#444444", va="bottom")
    if legend:
        # Labels are set afterwards, because matplotlib hides those that begin with an underscore.
        anchor = (0.5, note_height / height)
        box = figure.legend(
            legend.values(),
            ["x"] * len(legend),
            loc="lower center",
            bbox_to_anchor=anchor,
            ncols=per_row,
            borderaxespad=0,
            borderpad=0.1,
        )
        for text, label in zip(box.get_texts(), legend):
            text.set_text(literal(label))


def _note(results: Results, spec: FigureSpec, entries: list[Entry], panel_count: int) -> str:
    count = replicate_counts(entries)
    if spec.kind == "overlay":
        fewest = min(entry.cell["replicates"] for entry in entries)
        count = f"The first {min(fewest, panels.OVERLAID)} of {count}"
    constant = [
        k
        for k in results.keys
        if k not in ("scenario", *spec.panels) and len({e.labels[k] for e in entries}) == 1
    ]
    setting = describe_cell(results, entries[0].labels, constant)
    sentences = [f"{count} replicates{'; ' * bool(setting)}{setting}."]
    if spec.kind == "curves":
        sentences.append("Means with 95% Monte Carlo intervals.")
    if failed := sum(int((results.fits(entry).status == "failed").sum()) for entry in entries):
        sentences.append(f"{failed:,} fits failed and are not drawn.")
    scenarios = {entry.labels["scenario"] for entry in entries}
    if all(results.study["scenarios"][name].get("origin") == "printed" for name in scenarios):
        solved = any(entry.labels.get("rho2") is not None for entry in entries)
        sentences.append(f"Scenario as printed in the paper{', with one parameter solved for ρ²' * solved}.")
    if panel_count > MOST_PANELS:
        sentences.append(f"The first {MOST_PANELS} of {panel_count} panels.")
    return " ".join(filter(None, [*sentences, assumptions(results, scenarios), spec.note]))
