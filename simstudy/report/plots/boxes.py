"""A box for each x value and measure. With two measures, the first is shaded and the second is not."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch

from simstudy.engine.results import Entry
from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import COLOURS, literal

_MOST_OUTLIERS = 500
_LONGEST_UPRIGHT_LABEL = 8
_SHADE = 0.4


def draw(panel: Panel) -> tuple[str, str]:
    spec = panel.spec
    x = spec.x or "method"
    width = 0.7 / len(spec.measures)
    positions = np.arange(len(panel.entries))
    for m, measure in enumerate(spec.measures):
        for position, entry in enumerate(panel.entries):
            values = panel.results.fits(entry).values.get(measure, np.empty(0))
            values = values[np.isfinite(values)]
            label, colour = _shading(panel, entry, x)
            fill = "white" if m else to_rgba(colour, _SHADE)
            label = panel.words.measure(measure) if len(spec.measures) > 1 else label
            if label:
                panel.legend[label] = Patch(facecolor=fill, edgecolor="black", linewidth=0.6)
            if len(values):
                _box(panel.axes, values, position + width * (m + 0.5) - 0.35, 0.85 * width, fill)
        panel.draw_targets(panel.entries, measure, positions, 0.5, linestyle=("--", ":")[m % 2])
    for label, facts in spec.lines.items():
        height = max(panel.entries[0].cell["facts"].get(fact, np.nan) for fact in facts)
        panel.references[label] = panel.axes.axhline(height, color="#666666", linewidth=0.9, linestyle=":")

    ticks = [literal(panel.words.value(x, entry.labels[x])) for entry in panel.entries]
    crowded = max(map(len, ticks)) > _LONGEST_UPRIGHT_LABEL
    panel.axes.set_xticks(positions, ticks, rotation=30 * crowded, ha="right" if crowded else "center")
    panel.axes.set_xlim(-0.6, len(positions) - 0.4)
    return panel.words.axis(x), panel.quantity


def _shading(panel: Panel, entry: Entry, x: str) -> tuple[str, Any]:
    """The box's group in the legend, if it has one, and its colour."""
    for (group, members), colour in zip(panel.spec.groups.items(), COLOURS):
        if entry.labels[x] in members:
            return group, colour
    return "", panel.spec.colours.get(entry.method, COLOURS[0])


def _box(axes: Axes, values: np.ndarray, position: float, width: float, fill: Any) -> None:
    (stats,) = boxplot_stats(values)
    outliers = np.sort(stats["fliers"])
    stats["fliers"] = outliers[np.linspace(0, len(outliers) - 1, min(len(outliers), _MOST_OUTLIERS)).astype(int)]
    thin = {"linewidth": 0.6}
    axes.bxp(
        [stats],
        [position],
        widths=width,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": fill, **thin},
        whiskerprops=thin,
        capprops=thin,
        medianprops={"color": "black", "linewidth": 1.1},
        flierprops={"marker": "o", "markersize": 1.4, "markerfacecolor": "#666666", "markeredgewidth": 0},
    )
