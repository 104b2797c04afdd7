"""The three kinds of panel. Each draws on its axes, and returns its legend entries."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch
from scipy.special import stdtrit

from simstudy.engine.results import Entry, Results
from simstudy.engine.statistics import mean_and_error
from simstudy.report.figure_spec import FigureSpec
from simstudy.report.labels import key_name, value_name
from simstudy.report.style import COLOURS, TRUTH, literal, series_style

OVERLAID = 10
_MOST_OUTLIERS = 500
_FILLS = [to_rgba(colour, 0.4) for colour in COLOURS]


def boxes(axes: Axes, results: Results, spec: FigureSpec, entries: list[Entry]) -> dict[str, Any]:
    """A box for each x value and measure. With two measures, the first is shaded and the second is not."""
    legend: dict[str, Any] = {}
    stored, width = [results.fits(entry).values for entry in entries], 0.7 / len(spec.measures)
    for m, measure in enumerate(spec.measures):
        for position, (entry, values) in enumerate(zip(entries, stored)):
            x = values.get(measure, np.array([]))
            if not len(x := x[~np.isnan(x)]):
                continue
            group = next((g for g in spec.groups if entry.labels[spec.x] in spec.groups[g]), None)
            fill = "white" if m else _FILLS[list(spec.groups).index(group) if group else 0]
            if label := group or (spec.measure_name(measure) if len(spec.measures) > 1 else None):
                legend[label] = Patch(facecolor=fill, edgecolor="black", linewidth=0.6)
            _box(axes, x, position + width * (m + 0.5) - 0.35, 0.85 * width, fill)
    for m, measure in enumerate(spec.measures):
        legend |= _truth(
            axes, results, spec, entries, measure, np.arange(len(entries)), ("--", ":")[m % 2], 0.5
        )
    ticks = [literal(value_name(spec.x, entry.labels[spec.x])) for entry in entries]
    crowded = max(map(len, ticks)) > 6
    axes.set_xticks(range(len(entries)), ticks, rotation=30 * crowded, ha="right" if crowded else "center")
    axes.set_xlim(-0.6, len(entries) - 0.4)
    _label(axes, spec, "" if spec.x == "method" else key_name(spec.x))
    return legend


def _box(axes: Axes, x: np.ndarray, position: float, width: float, fill: Any) -> None:
    (stats,) = boxplot_stats(x)
    outliers = np.sort(stats["fliers"])
    stats["fliers"] = outliers[
        np.linspace(0, len(outliers) - 1, min(len(outliers), _MOST_OUTLIERS)).astype(int)
    ]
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


def curves(axes: Axes, results: Results, spec: FigureSpec, entries: list[Entry]) -> dict[str, Any]:
    """The mean of each method and measure over x, in a 95% Monte Carlo band."""
    legend, truths = dict[str, Any](), dict[str, Any]()
    entries = [entry for entry in entries if entry.labels[spec.x] is not None] or entries
    levels = list(dict.fromkeys(entry.labels[spec.x] for entry in entries))
    numeric = all(isinstance(level, int | float) and not isinstance(level, bool) for level in levels)
    place = {level: level if numeric else index for index, level in enumerate(levels)}
    methods = list(results.study["methods"])
    for k, method in enumerate(methods):
        own = sorted(
            (e for e in entries if e.labels["method"] == method), key=lambda e: place[e.labels[spec.x]]
        )
        x, stored = np.array([place[e.labels[spec.x]] for e in own]), [results.fits(e).values for e in own]
        for m, measure in enumerate(spec.measures):
            if not any(measure in values for values in stored):
                continue
            samples = [values.get(measure, np.array([])) for values in stored]
            mean, _, error = np.array([mean_and_error(sample) for sample in samples]).T
            half = error * stdtrit([max(np.isfinite(sample).sum() - 1, 1) for sample in samples], 0.975)
            style = series_style(k * len(spec.measures) + m)
            axes.fill_between(x, mean - half, mean + half, color=style["color"], alpha=0.25, linewidth=0)
            axes.vlines(x, mean - half, mean + half, color=style["color"], linewidth=0.8)
            parts = [method] * (len(methods) > 1) + [spec.measure_name(measure)] * (len(spec.measures) > 1)
            (legend[" ".join(parts) or method],) = axes.plot(x, mean, **style)
            truths |= _truth(axes, results, spec, own, measure, x, "--", 0)
    if numeric and min(levels) > 0 and max(levels) >= 10 * min(levels):
        axes.set_xscale("log")
        axes.minorticks_off()
    if not numeric or len(levels) <= 6:
        axes.set_xticks(list(place.values()), [literal(value_name(spec.x, level)) for level in levels])
    _label(axes, spec, key_name(spec.x))
    return legend | truths


def overlay(axes: Axes, results: Results, spec: FigureSpec, entries: list[Entry]) -> dict[str, Any]:
    """The curves that the first replicates returned."""
    (measure,), legend = spec.measures, {}
    residuals = measure == "cox_snell"
    for points in list(results.fits(entries[0]).curves.get(measure, {}).values())[:OVERLAID]:
        style = "steps-post" if residuals else "default"
        (legend["One replicate"],) = axes.plot(
            *points.T, color=COLOURS[0], alpha=0.6, linewidth=0.7, drawstyle=style
        )
    if residuals:
        legend["Perfect fit (45° line)"] = axes.axline((0, 0), slope=1, linestyle="--", **TRUTH)
        axes.set(xlabel="Cox-Snell residual", ylabel="Cumulative hazard", xlim=(0, 10), ylim=(0, 10))
    else:
        axes.set_ylabel(literal(measure))
    return legend


def _truth(
    axes: Axes,
    results: Results,
    spec: FigureSpec,
    entries: list[Entry],
    measure: str,
    x: np.ndarray,
    line: str,
    reach: float,
) -> dict[str, Any]:
    """The true value as a line that extends `reach` to each side of each x."""
    truths = [0.0 if measure == "regret" else results.truths(entry).get(measure, np.nan) for entry in entries]
    if np.isnan(truths).all():
        return {}
    edges = np.column_stack([x - reach, x + reach]).ravel()
    (handle,) = axes.plot(edges, np.repeat(truths, 2), linestyle=line, zorder=3, **TRUTH)
    names = {"value": "Optimal value", "regret": "Optimal rule"}
    kind = "Population" if measure in ("r2", "l2", "r2_sh", "r2_sph") else "True"
    return {names.get(measure, f"{kind} {spec.measure_name(measure)}"): handle}


def _label(axes: Axes, spec: FigureSpec, x: str) -> None:
    names = [spec.y] if spec.y else [spec.measure_name(measure) for measure in spec.measures]
    axes.set(xlabel=literal(x), ylabel=literal(" and ".join(names)))
