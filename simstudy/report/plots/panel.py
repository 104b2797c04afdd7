"""What every kind of plot is given to draw one panel."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simstudy.config.plots import FigureSpec
from simstudy.config.vocabulary import word
from simstudy.engine.results import Entry, StoredResults
from simstudy.evaluation.intervals import LEVEL, Interval
from simstudy.evaluation.statistics import compute
from simstudy.report.plots.style import TRUTH, series_style
from simstudy.report.words import Words, sentence_case, statistic_title

_UNBIASED = ("bias", "median_bias", "relative_bias", "se_error", "relative_precision")
_MISSING = Interval(np.nan, np.nan, np.nan)


@dataclass
class Panel:
    axes: Axes
    results: StoredResults
    spec: FigureSpec
    words: Words
    entries: list[Entry]
    methods: list[str]  # of the whole figure, in order
    legend: dict[str, Any] = field(default_factory=dict)
    references: dict[str, Any] = field(default_factory=dict)  # which come last in the legend

    def style(self, method: str, measure: int = 0) -> dict[str, Any]:
        """A method looks the same in all of a study's figures."""
        index = list(self.results.study["methods"]).index(method) * len(self.spec.measures) + measure
        return series_style(index, self.spec.colours.get(method))

    def interval(self, entry: Entry, measure: str) -> Interval:
        series = self.results.series(entry, measure)
        statistic = None if series is None else compute(self.spec.statistic, series)
        return _MISSING if statistic is None else statistic.interval()

    def target(self, entry: Entry, measure: str) -> tuple[float, str]:
        """The value that a perfect method would show, and its name."""
        statistic = self.spec.statistic
        alpha = self.results.study["alpha"]
        if statistic in _UNBIASED:
            return 0.0, "No bias" if "bias" in statistic else "No difference"
        if statistic.startswith("coverage"):
            return LEVEL, f"Nominal {LEVEL:.0%}"
        is_decision = any(output.decision == measure for output in self.results.fits(entry).outputs.values())
        if statistic == "reject" or (statistic == "mean" and (is_decision or word(measure).is_rejection)):
            return alpha, f"Nominal level, {alpha:g}"
        best = word(measure).best
        estimand = self.results.estimands(entry).get(measure)
        value = best if best is not None else estimand.value if estimand else np.nan
        return value if statistic in ("mean", "median") else np.nan, word(measure).truth

    def draw_targets(self, entries: list[Entry], measure: str, x: np.ndarray, reach: float, **style: Any) -> None:
        """As a line that extends `reach` to each side of each x."""
        values, names = zip(*(self.target(entry, measure) for entry in entries))
        if not np.isnan(values).all():
            edges = np.column_stack([x - reach, x + reach]).ravel()
            (self.references[names[0]],) = self.axes.plot(edges, np.repeat(values, 2), zorder=3, **TRUTH | style)

    @property
    def quantity(self) -> str:
        """The words for the axis that shows the statistic."""
        names = " and ".join(self.words.with_scale(measure, self.entries) for measure in self.spec.measures)
        if self.spec.statistic != "mean":
            names = f"{sentence_case(statistic_title(self.spec.statistic))}: {names}"
        return self.spec.y_label or names
