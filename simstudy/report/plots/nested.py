"""A large grid in one panel: its cells in order along the axis, with steps below that show each key's value.

This is the nested-loop plot of Rücker and Schwarzer (2014).
"""

import textwrap

import numpy as np

from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import literal
from simstudy.report.words import varying_keys

_BAND = 0.1  # of the axes' height, for each key
_LONGEST_LABEL = 110


def draw(panel: Panel) -> tuple[str, str]:
    axes, words = panel.axes, panel.words
    measure = panel.spec.measures[0]
    keys = varying_keys(panel.results, panel.entries)
    levels = {key: list(dict.fromkeys(entry.labels[key] for entry in panel.entries)) for key in keys}
    keys.sort(key=lambda key: (key != "scenario", len(levels[key])))  # the key with most values changes fastest
    ranks = [tuple(levels[key].index(entry.labels[key]) for key in keys) for entry in panel.entries]
    cells = sorted(set(ranks))
    edges = np.arange(len(cells) + 1)

    for method in panel.methods:
        own = {rank: entry for rank, entry in zip(ranks, panel.entries) if entry.method == method}
        values = [panel.interval(own[cell], measure).estimate if cell in own else np.nan for cell in cells]
        if not np.isnan(values).all():
            colour = panel.style(method)["color"]
            (panel.legend[words.value("method", method)],) = axes.plot(
                np.repeat(edges, 2)[1:-1], np.repeat(values, 2), color=colour, linewidth=0.9
            )
            present = [index for index, cell in enumerate(cells) if cell in own]
            panel.draw_targets([own[cells[index]] for index in present], measure, np.array(present) + 0.5, 0.5)

    bottom, top = axes.get_ylim()
    ticks = [tick for tick in axes.get_yticks() if bottom <= tick <= top]
    band = (top - bottom) * _BAND / max(1 - _BAND * len(keys), 0.4)
    for depth, key in enumerate(keys):
        base = bottom - (depth + 1) * band
        steps = np.array([cell[depth] for cell in cells]) / (len(levels[key]) - 1)
        axes.stairs(base + 0.45 * band * steps, edges, baseline=None, color="#777777", linewidth=0.6)
        label = f"{words.key(key)}: {', '.join(words.value(key, level) for level in levels[key])}"
        axes.text(
            0.003 * len(cells),
            base + 0.52 * band,
            literal(textwrap.shorten(label, _LONGEST_LABEL)),
            fontsize=7,
            color="#444444",
        )
    axes.set(yticks=ticks, xticks=[], xlim=(0, len(cells)), ylim=(bottom - (len(keys) + 0.15) * band, top))
    return f"The {len(cells)} cells, in the order shown by the grey steps", panel.quantity
