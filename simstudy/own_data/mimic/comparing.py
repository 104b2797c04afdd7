"""The Kaplan-Meier curves of real data beside those of a large sample from their mimic."""

from typing import NamedTuple

import numpy as np

from simstudy.own_data.dataset import Dataset, two_arms
from simstudy.scenarios.scenario import Scenario
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import ROUNDING

SIMULATED_ROWS = 200_000
_POINTS = 1_000


class Likeness(NamedTuple):
    """Of one group, at `times`, which end with its real follow-up."""

    group: str
    times: np.ndarray
    real: np.ndarray
    simulated: np.ndarray
    real_events: float  # as a share of subjects
    simulated_events: float
    supported: float  # the horizon up to which the real curve is well determined

    @property
    def gap(self) -> float:
        return float(np.abs(self.real - self.simulated)[self.times <= self.supported].max())


def compare(dataset: Dataset, scenario: Scenario, seed: int) -> list[Likeness]:
    """Everyone, and then each arm."""
    sample = scenario.sample(SIMULATED_ROWS, seed)
    groups = {"Everyone": (np.ones(len(dataset.y), bool), sample)}
    if "treatment" in dataset.other:
        column = dataset.other["treatment"]
        arms, a = two_arms(column)
        groups |= {
            f"{column.name} = {arm}": (a == code, sample[sample["a"] == code]) for arm, code in zip(arms, (-1, 1))
        }
    likenesses = []
    for name, (rows, simulated) in groups.items():
        real = dataset.y[rows]
        observed = np.quantile(real["time"], np.linspace(0, 1, _POINTS), method="lower")
        times = np.union1d(observed, np.linspace(0, real["time"].max(), _POINTS))
        real_curve = _kaplan_meier(real["time"], real["event"], times)
        simulated_curve = _kaplan_meier(simulated["time"].to_numpy(), simulated["event"].to_numpy(), times)
        shares = real["event"].mean(), simulated["event"].mean()
        likenesses.append(Likeness(name, times, real_curve, simulated_curve, *shares, dataset.horizon))
    return likenesses


def _kaplan_meier(time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    table = risk_table(time, event)
    return np.append(1, np.cumprod(table.survival_steps))[np.searchsorted(table.times, at * (1 + ROUNDING), "right")]
