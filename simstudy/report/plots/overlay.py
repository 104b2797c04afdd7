"""The curves that the first replicates returned."""

from simstudy.config.vocabulary import word
from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import COLOURS, TRUTH

OVERLAID = 10
_DIAGONAL_END = 10


def draw(panel: Panel) -> tuple[str, str]:
    axes = panel.axes
    measure = panel.spec.measures[0]
    about = word(measure)
    style = "steps-post" if about.diagonal else "default"
    for points in list(panel.results.fits(panel.entries[0]).curves.get(measure, {}).values())[:OVERLAID]:
        (panel.legend["One replicate"],) = axes.plot(
            *points.T, color=COLOURS[0], alpha=0.6, linewidth=0.7, drawstyle=style
        )
    if about.diagonal:
        panel.references[about.diagonal] = axes.axline((0, 0), slope=1, **TRUTH)
        axes.set(xlim=(0, _DIAGONAL_END), ylim=(0, _DIAGONAL_END))
    return about.x, panel.quantity
