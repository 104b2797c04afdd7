"""A statistic of each method as a dot with its 95% Monte Carlo interval, on a stalk from the ideal value."""

import numpy as np

from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import TRUTH, literal


def draw(panel: Panel) -> tuple[str, str]:
    axes = panel.axes
    key = panel.spec.x or "method"
    measure = panel.spec.measures[0]
    targets = []
    for row, entry in enumerate(panel.entries):
        estimate, lower, upper = panel.interval(entry, measure)
        target, name = panel.target(entry, measure)
        colour = panel.style(entry.method)["color"]
        axes.plot([target, estimate], [row, row], color="#BBBBBB", linewidth=0.8)
        axes.errorbar(
            estimate,
            row,
            xerr=np.abs([[estimate - lower], [upper - estimate]]),
            color=colour,
            marker="o",
            markersize=4,
            capsize=2.5,
            linewidth=1.2,
        )
        targets.append(target)
    rows = np.arange(len(panel.entries))
    if not np.isnan(targets).all():
        (panel.references[name],) = axes.plot(
            np.repeat(targets, 2), np.column_stack([rows - 0.5, rows + 0.5]).ravel(), **TRUTH
        )
    axes.set_yticks(rows, [literal(panel.words.value(key, entry.labels[key])) for entry in panel.entries])
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(False, axis="y")
    axes.grid(True, axis="x")
    axes.locator_params(axis="x", nbins=4)
    return panel.quantity, panel.words.axis(key)
