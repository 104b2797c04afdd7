"""A statistic of each method over a swept key, with 95% Monte Carlo intervals. For a test, this is its power curve."""

import numpy as np

from simstudy.report.plots.panel import Panel
from simstudy.report.plots.style import literal

_MOST_TICKS = 7
_LOG_RANGE = 10


def draw(panel: Panel) -> tuple[str, str]:
    axes, spec, words = panel.axes, panel.spec, panel.words
    key = spec.x or "n"
    entries = [entry for entry in panel.entries if entry.labels[key] is not None] or panel.entries
    levels = list(dict.fromkeys(entry.labels[key] for entry in entries))
    numeric = all(isinstance(level, int | float) and not isinstance(level, bool) for level in levels)
    place = {level: level if numeric else index for index, level in enumerate(levels)}
    for method in panel.methods:
        own = sorted((entry for entry in entries if entry.method == method), key=lambda entry: place[entry.labels[key]])
        x = np.array([place[entry.labels[key]] for entry in own])
        for m, measure in enumerate(spec.measures if own else ()):
            estimate, lower, upper = np.array([panel.interval(entry, measure) for entry in own]).T
            if np.isnan(estimate).all():
                continue
            style = panel.style(method, m)
            axes.vlines(x, lower, upper, color=style["color"], linewidth=0.8)
            names = [words.value("method", method)] * (len(panel.methods) > 1 or len(spec.measures) == 1)
            names += [words.measure(measure)] * (len(spec.measures) > 1)
            (panel.legend[" ".join(names)],) = axes.plot(x, estimate, **style)
            panel.draw_targets(own, measure, x, 0)
    if numeric and min(levels) > 0 and max(levels) >= _LOG_RANGE * min(levels):
        axes.set_xscale("log")
        axes.minorticks_off()
    if not numeric or len(levels) <= _MOST_TICKS:
        axes.set_xticks(list(place.values()), [literal(words.value(key, level)) for level in levels])
    return words.axis(key), panel.quantity
