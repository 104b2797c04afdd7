"""Laying a figure out in panels, with its legend and the note on what it rests on."""

import math
import textwrap
from importlib import import_module
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from simstudy.config.plots import FigureSpec
from simstudy.config.vocabulary import word
from simstudy.engine.results import Entry, StoredResults
from simstudy.errors import InputError
from simstudy.fits.table import FAILED
from simstudy.report.plots.choosing import entries_of
from simstudy.report.plots.overlay import OVERLAID
from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import RC, literal
from simstudy.report.words import Words, departure_note, replicate_counts, scenario_assumptions, varying_keys

MOST_PANELS = 36
_MOST_COLUMNS = 6
_WIDTH = 7.2  # inches, as are the next four
_PANEL_WIDTH = 1.9
_BOX_WIDTH = 0.44
_NOTE_LINE = 0.135
_LEGEND_LINE = 0.2
_NOTE_CHARACTERS = 17.5  # an inch
_TITLE_CHARACTERS = 12.5

Grid = dict[tuple[int, int], list[Entry]]  # by row and column


def draw(results: StoredResults, spec: FigureSpec) -> Figure:
    for colour in spec.colours.values():
        if not is_color_like(colour):
            raise InputError(f"'{colour}' is not a colour. Use a name such as navy, or a code such as '#0072B2'.")
    entries = entries_of(results, spec)
    words = Words(results, spec.labels)
    keys = _panel_keys(results, spec, entries)
    per_panel = len({entry.labels[spec.x] for entry in entries}) if spec.x and spec.kind != "curves" else 0
    grid, panel_count = _grid(entries, keys, spec.wrap or (1 if spec.kind == "boxes" and per_panel > 9 else None))
    rows, columns = (1 + max(place[axis] for place in grid) for axis in (0, 1))

    width = max(_WIDTH, _PANEL_WIDTH * columns, _BOX_WIDTH * per_panel * columns * (spec.kind == "boxes"))
    width = spec.size[0] if spec.size else width
    note = textwrap.fill(_note(results, spec, entries, keys, panel_count), int(width * _NOTE_CHARACTERS))
    note_height = _NOTE_LINE * len(note.splitlines()) + 0.1
    height = spec.size[1] if spec.size else _panel_height(spec, rows, per_panel) * rows + 0.9 + note_height
    with mpl.rc_context(RC):
        figure = Figure(figsize=(width, height), layout="constrained")
        values_run_across = spec.kind in ("lollipop", "zip")
        all_axes = figure.subplots(rows, columns, sharey=spec.share_y, sharex=values_run_across, squeeze=False)
        methods = list(dict.fromkeys(entry.method for entry in entries))
        panels = [Panel(all_axes[place], results, spec, words, members, methods) for place, members in grid.items()]
        fill = import_module(f"{__package__}.{spec.kind}").draw
        labels = [fill(panel) for panel in panels]
        for place, axes in np.ndenumerate(all_axes):
            title = words.cell(grid[place][0].labels, keys, titles=True) if place in grid else ""  # type: ignore[index]
            axes.set_title(literal(textwrap.fill(title, int(width / columns * _TITLE_CHARACTERS))))
            axes.set_visible(place in grid)
        for (row, column), panel, (x_label, y_label) in zip(grid, panels, labels):
            if (row + 1, column) not in grid:
                panel.axes.set_xlabel(literal(textwrap.fill(spec.x_label or x_label, int(width / columns * 15))))
                panel.axes.tick_params(labelbottom=True)
            if column == 0:
                panel.axes.set_ylabel(
                    literal(textwrap.fill(y_label, max(int((height - note_height - 0.9) / rows * 15), 12)))
                )
        legend = {
            label: handle
            for part in ("legend", "references")
            for panel in panels
            for label, handle in getattr(panel, part).items()
        }
        _decorate(figure, spec.title or "", legend, note, note_height)
    return figure


def _panel_keys(results: StoredResults, spec: FigureSpec, entries: list[Entry]) -> list[str]:
    """Any key that varies and has no other place tells panels apart, so that cells are never pooled."""
    if spec.kind == "nested":
        return list(spec.panels)
    spare = varying_keys(results, entries)
    if spec.kind != "curves" and len({entry.method for entry in entries}) > 1:
        spare.append("method")
    return list(dict.fromkeys([*(key for key in spare if key not in (spec.x, *spec.panels)), *spec.panels]))


def _grid(entries: list[Entry], keys: list[str], wrap: int | None) -> tuple[Grid, int]:
    """The last key runs across, and the others down. A single key is wrapped."""
    groups: dict[tuple, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(tuple(entry.labels[key] for key in keys), []).append(entry)
    shown = list(groups)[:MOST_PANELS]
    down = list(dict.fromkeys(labels[:-1] for labels in shown))
    across = list(dict.fromkeys(labels[-1:] for labels in shown))
    if wrap or len(down) == 1 or not 1 < len(across) <= _MOST_COLUMNS:
        columns = wrap or (2 if len(shown) == 4 else 3)
        return {divmod(index, columns): groups[labels] for index, labels in enumerate(shown)}, len(groups)
    return {(down.index(labels[:-1]), across.index(labels[-1:])): groups[labels] for labels in shown}, len(groups)


def _panel_height(spec: FigureSpec, rows: int, per_panel: int) -> float:
    if spec.kind == "lollipop":
        return 0.6 + 0.24 * per_panel
    return 4.2 if spec.kind == "nested" else 2.25 if rows > 1 else 3


def _decorate(figure: Figure, title: str, legend: dict[str, Any], note: str, note_height: float) -> None:
    width, height = figure.get_size_inches()
    per_row = max(1, min(len(legend), int(width / (0.55 + 0.058 * max(map(len, legend), default=1)))))
    bottom = min((note_height + _LEGEND_LINE * math.ceil(len(legend) / per_row) + 0.05) / height, 0.5)
    figure.set_layout_engine("constrained", rect=(0, bottom, 1, 1 - bottom))
    if title:
        figure.suptitle(literal(textwrap.fill(title, int(width * 10.5))))
    figure.text(0.01, 0.06 / height, literal(note), fontsize=7, color="#444444", va="bottom")
    if legend:
        # Labels are set afterwards, because matplotlib hides those that begin with an underscore.
        place = {
            "loc": "lower center",
            "bbox_to_anchor": (0.5, note_height / height),
            "borderaxespad": 0,
            "borderpad": 0.1,
        }
        box = figure.legend(legend.values(), ["x"] * len(legend), ncols=per_row, **place)  # type: ignore[call-overload]
        for text, label in zip(box.get_texts(), legend):
            text.set_text(literal(label))


def _note(results: StoredResults, spec: FigureSpec, entries: list[Entry], keys: list[str], panel_count: int) -> str:
    if spec.note is False:
        return ""
    count = replicate_counts(entries)
    if spec.kind == "overlay":
        count = f"The first {min(OVERLAID, *(entry.cell['replicates'] for entry in entries))} of {count}"
    constant = [
        key for key in results.keys[1:] if key not in keys and len({entry.labels[key] for entry in entries}) == 1
    ]
    setting = Words(results, spec.labels).cell(entries[0].labels, constant)
    sentences = [f"{count} replicates{'; ' * bool(setting)}{setting}.", _events_note(results, entries)]
    if spec.kind in ("curves", "lollipop"):
        sentences.append("Bars are 95% Monte Carlo intervals.")
    notes = {entry.about["note"] for entry in entries}
    if len(notes) == 1 and all(notes) and not all(word(measure).detail for measure in spec.measures):
        sentences.append(f"Every method is {notes.pop()}.")
    sentences += _estimand_note(results, spec, entries)
    failed = sum(int((results.fits(entry).status == FAILED).sum()) for entry in entries)
    if failed:
        sentences.append(f"{failed:,} fits failed and are not drawn.")
    if panel_count > MOST_PANELS:
        sentences.append(f"The first {MOST_PANELS} of {panel_count} panels.")
    return " ".join(filter(None, [*sentences, *_source_notes(results, spec, entries)]))


def _events_note(results: StoredResults, entries: list[Entry]) -> str:
    """Where a horizon ends follow-up, the share censored before it does not say how many have an event."""
    if not any(results.study["scenarios"][entry.labels["scenario"]].get("horizon") for entry in entries):
        return ""
    chosen = set(map(id, entries))
    shares = [
        row.numbers["events"] / row.entry.labels["n"]
        for row in results.rows
        if id(row.entry) in chosen and "events" in row.numbers
    ]
    span = dict.fromkeys(f"{share:.0%}" for share in (min(shares), max(shares))) if shares else {}
    return f"{' to '.join(span)} of subjects have an event." if span else ""


def _estimand_note(results: StoredResults, spec: FigureSpec, entries: list[Entry]) -> list[str]:
    if spec.kind != "zip" and "bias" not in spec.statistic and "coverage" not in spec.statistic:
        return []
    estimands = (results.estimands(entry).get(spec.measures[0]) for entry in entries)
    return [f"Estimand: {'; or '.join(dict.fromkeys(estimand.name for estimand in estimands if estimand))}."]


def _source_notes(results: StoredResults, spec: FigureSpec, entries: list[Entry]) -> list[str]:
    if results.manifest["overridden"]:
        return [departure_note(results)]
    scenarios = {entry.labels["scenario"] for entry in entries}
    notes = [scenario_assumptions(results, scenarios), spec.note if isinstance(spec.note, str) else ""]
    if results.manifest["paper"] and all(
        results.study["scenarios"][name].get("origin") == "printed" for name in scenarios
    ):
        solved = any(
            name.endswith("(solved)") and "censoring" not in name for entry in entries for name in entry.cell["facts"]
        )
        notes.insert(0, f"Scenario as printed in the paper{', with one parameter solved for' * solved}.")
    return notes
