"""Every replicate's interval, ranked by its distance from the truth (Morris, White and Crowther 2019).

With the right coverage, those that miss the truth are the top 5%.
"""

import numpy as np
from matplotlib.lines import Line2D

from simstudy.evaluation.intervals import LEVEL, Z_95
from simstudy.evaluation.statistics import compute
from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import COLOURS, TRUTH

_MOST_INTERVALS = 400
_SHOWN = 0.995  # of the finite limits, so that a few wild ones do not squeeze the rest


def draw(panel: Panel) -> tuple[str, str]:
    axes = panel.axes
    measure = panel.spec.measures[0]
    series = panel.results.series(panel.entries[0], measure)
    limits = None if series is None else series.intervals()
    coverage = None if series is None else compute("coverage", series)
    labels = panel.spec.y_label or panel.words.measure(measure), "Centile of distance from the truth"
    if series is None or limits is None or coverage is None or np.isnan(coverage.estimate):
        axes.text(0.5, 0.5, "No intervals", transform=axes.transAxes, ha="center")
        return labels

    known = ~np.isnan(coverage.influence)
    lower, upper, estimate, covers = (x[known] for x in (*limits, series.values, coverage.influence > 0))
    with np.errstate(all="ignore"):
        reach = np.where(series.truth < estimate, estimate - lower, upper - estimate)
        order = np.lexsort((Z_95 * np.abs(estimate - series.truth) / reach, ~covers))
    ranks = np.linspace(0, len(order) - 1, min(len(order), _MOST_INTERVALS)).astype(int)
    shown = order[ranks]
    finite = np.concatenate([lower[np.isfinite(lower)], upper[np.isfinite(upper)], [series.truth]])
    edges = np.quantile(finite, [1 - _SHOWN, _SHOWN])
    for name, colour, chosen in (
        ("Covers the truth", COLOURS[4], covers[shown]),
        ("Misses it", COLOURS[5], ~covers[shown]),
    ):
        centiles = 100 * (ranks[chosen] + 0.5) / len(order)
        axes.hlines(
            centiles,
            *(x[shown[chosen]].clip(*edges) for x in (lower, upper)),
            color=colour,
            linewidth=min(2, 140 / len(ranks)),
        )
        panel.legend[name] = Line2D([], [], color=colour, linewidth=2)
    panel.references["True value"] = axes.axvline(series.truth, **TRUTH)
    panel.references[f"Nominal {LEVEL:.0%}"] = axes.axhline(100 * LEVEL, color="black", linewidth=0.9, linestyle=":")
    axes.text(
        0.02,
        0.03,
        f"Coverage {coverage.estimate:.1%}",
        transform=axes.transAxes,
        fontsize=7.5,
        bbox={"facecolor": "white", "linewidth": 0, "pad": 1.5},
    )
    axes.set_ylim(0, 100)
    axes.grid(False)
    return labels
