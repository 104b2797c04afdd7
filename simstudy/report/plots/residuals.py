"""The Cox-Snell plot of models fitted to a user's data."""

import math

import matplotlib as mpl
from matplotlib.figure import Figure

from simstudy.measures.residuals import CoxSnell
from simstudy.report.plots.style import COLOURS, RC, TRUTH, literal


def draw_residuals(curves: dict[str, CoxSnell]) -> Figure:
    columns = min(len(curves), 2)
    rows = math.ceil(len(curves) / columns)
    end = 1.15 * max(curve.hazard[-1] for curve in curves.values())
    width = 3.1 * columns + 0.5  # inches, as are the margins
    height = 2.7 * rows + 0.6
    with mpl.rc_context(RC):
        figure = Figure(figsize=(width, height))
        figure.subplots_adjust(left=0.7 / width, right=1 - 0.15 / width, wspace=0.17)
        figure.subplots_adjust(bottom=0.55 / height, top=1 - 0.55 / height, hspace=0.24)
        for index, (name, curve) in enumerate(curves.items()):
            axes = figure.add_subplot(rows, columns, index + 1, xlim=(0, end), ylim=(0, end), title=literal(name))
            axes.axline((0, 0), slope=1, **TRUTH)
            axes.step(*curve, where="post", color=COLOURS[0], linewidth=1.1)
        figure.suptitle("A model that fits follows the dashed line", y=1 - 0.08 / height)
        figure.supxlabel("Cox-Snell residual")
        figure.supylabel("Cumulative hazard")
    return figure
