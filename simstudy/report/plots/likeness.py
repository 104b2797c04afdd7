"""Real Kaplan-Meier curves beside those of their mimic."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from simstudy.report.plots.style import COLOURS, RC, literal


def draw_likeness(groups: Sequence[Any]) -> Figure:
    """Each has a `group`, its `times`, and the `real` and `simulated` curves at those."""
    with mpl.rc_context(RC):
        figure = Figure(figsize=(2.5 * len(groups) + 1.5, 3.3), layout="constrained")
        panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
        for axes, each in zip(panels, groups):
            axes.step(each.times, each.real, where="post", color="black", linewidth=0.9, label="Real", zorder=3)
            axes.step(each.times, each.simulated, where="post", color=COLOURS[1], linewidth=1.8, label="Simulated")
            axes.set(title=literal(each.group), xlabel="Time", ylim=(0, 1.02))
        panels[0].set_ylabel("Survival")
        panels[0].legend()
        figure.suptitle("Real and simulated Kaplan-Meier curves")
    return figure
