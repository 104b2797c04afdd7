"""A fitted model beside the subjects that it is scored on. Its predictions are made once, for all the scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simstudy.measures.accuracy import Accuracy, prediction_accuracy
from simstudy.methods.sample import Sample, outcomes_of
from simstudy.survival.model import SurvivalModel


@dataclass
class Scoring:
    model: SurvivalModel
    terms: list[str]
    sample: Sample  # that the model was fitted to
    _subjects: Callable[[], tuple[np.ndarray, np.ndarray]]
    fresh: bool
    _horizon: float | None  # None for the sample's last time

    @cached_property
    def _data(self) -> tuple[np.ndarray, np.ndarray]:
        return self._subjects()

    @property
    def X(self) -> np.ndarray:
        return self._data[0]

    @property
    def y(self) -> np.ndarray:
        return self._data[1]

    @property
    def _last_time(self) -> float:
        return float(outcomes_of(self.sample)["time"].max())

    @cached_property
    def horizon(self) -> float:
        """Where some never fail, T itself cannot be predicted, so it is cut where the sample's follow-up ends."""
        if self._horizon is None:
            return self._last_time
        if self._horizon == np.inf and self.fresh and not self.y["event"].all():
            return self.model.horizon_
        return self._horizon

    @property
    def _predicted_until(self) -> float:
        return self.horizon if self.horizon < np.inf else self._last_time

    @cached_property
    def risk(self) -> np.ndarray:
        return self.model.predict_risk(self.X, self._predicted_until)

    @cached_property
    def accuracy(self) -> Accuracy:
        return prediction_accuracy(self.y, self.model.predict_mean(self.X, self._predicted_until), self.horizon)
