"""A fitted model beside the subjects that it is scored on. Its predictions are made once, for all the scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from simstudy.measures.accuracy import Accuracy, prediction_accuracy
from simstudy.methods.sample import Sample
from simstudy.methods.subjects import Subjects
from simstudy.survival.model import SurvivalModel


@dataclass
class Scoring:
    model: SurvivalModel
    terms: list[str]
    sample: Sample  # that the model was fitted to
    _fitted_times: np.ndarray
    _subjects_of: Callable[[Sample], Subjects]
    fresh: bool
    _horizon: float | None  # None for the sample's last time

    @cached_property
    def _subjects(self) -> Subjects:
        return self._subjects_of(self.sample.fresh if self.fresh else self.sample)

    @property
    def X(self) -> np.ndarray:
        return self._subjects.X

    @property
    def y(self) -> np.ndarray:
        return self._subjects.y

    @property
    def _last_time(self) -> float:
        return float(self._fitted_times.max())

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
