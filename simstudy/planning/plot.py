"""The power curves behind a search for sample sizes."""

import math

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from simstudy.config.study import Study
from simstudy.evaluation.intervals import binomial_interval
from simstudy.planning.search import Answer
from simstudy.planning.simulating import Question
from simstudy.report.plots.style import RC, TRUTH, literal, series_style

_MOST_PANELS = 36
_COLUMNS = 3


def draw_power_curves(answers: dict[Question, Answer], keys: list[str], study: Study, power: float) -> Figure:
    cells = list(dict.fromkeys(question.labels for question in answers))[:_MOST_PANELS]
    columns = min(len(cells), _COLUMNS)
    rows = math.ceil(len(cells) / columns)
    with mpl.rc_context(RC):
        figure = Figure(figsize=(7.2, 1.2 + (2.2 * rows if rows > 1 else 3)), layout="constrained")
        for index, labels in enumerate(cells):
            axes = figure.add_subplot(rows, columns, index + 1, ylim=(0, 1))
            axes.set_title(
                literal(", ".join(f"{study.labels.get(key, key)} = {value}" for key, value in labels if key in keys))
            )
            for k, method in enumerate(study.methods):
                crossing, points, _ = answers.get(Question(labels, method), Answer(None, []))
                style = series_style(k)
                sizes = [point.n for point in points]
                limits = np.reshape(
                    [binomial_interval(1.0 * (np.arange(p.replicates) < p.rejections)) for p in points], (-1, 3)
                )
                axes.plot(sizes, limits[:, 0], label=literal(f" {study.labels.get(method, method)}"), **style)
                axes.vlines(sizes, limits[:, 1], limits[:, 2], color=style["color"], linewidth=0.8)
                if crossing:
                    axes.vlines(crossing.n, 0, power, color=style["color"], linewidth=0.8, linestyle=":")
            axes.axhline(power, label=f"Target, {power:g}", **TRUTH)
            axes.set(xlabel="Sample size", ylabel=f"Power at alpha = {study.alpha:g}" * (index % columns == 0))
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
        figure.suptitle("Power, with 95% Monte Carlo intervals")
    return figure
