"""Each arm's true survival and hazard curves."""

import textwrap

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from simstudy.report.plots.style import COLOURS, RC, literal
from simstudy.scenarios.scenario import Scenario

_POINTS = 300
_ROWS = 2**12
_SHOWN = 0.95  # of the events, where no horizon ends the plot
_ARM_NAMES = {-1: "Control", 1: "Treated"}


def draw_true_curves(scenarios: dict[str, Scenario]) -> Figure:
    """A row for each scenario. The curves are marginal: those of everyone, if all got the arm."""
    with mpl.rc_context(RC):
        figure = Figure(figsize=(7.2, 2.4 * len(scenarios) + 0.4), layout="constrained")
        for (title, scenario), (left, right) in zip(
            scenarios.items(), figure.subplots(len(scenarios), 2, squeeze=False)
        ):
            population = scenario.truth.population(_ROWS)
            times = np.linspace(0, scenario.horizon or np.quantile(population.time[population.event], _SHOWN), _POINTS)
            for index, arm in enumerate(scenario.arms or [None]):
                survival = scenario.truth.survival(times, None if arm is None else index)
                with np.errstate(all="ignore"):
                    hazard = -np.diff(np.log(survival)) / np.diff(times)
                name = str(arm) if scenario.named_arms else _ARM_NAMES.get(arm or 0, "Everyone")
                style = {"color": COLOURS[index % len(COLOURS)], "linewidth": 1.2}
                left.plot(times, survival, label=literal(f" {name}"), **style)
                right.plot((times[1:] + times[:-1]) / 2, hazard, **style)
            left.set(xlabel="Time since entry", ylabel="Survival", ylim=(0, 1.02), xlim=(0, times[-1]))
            left.set_title(literal(textwrap.fill(title, 50)), loc="left")
            left.legend()
            right.set(xlabel="Time since entry", ylabel="Hazard", ylim=(0, None), xlim=(0, times[-1]))
        figure.suptitle("True curves, averaged over the covariates")
    return figure
