"""The data that a model is fitted to or scored on."""

from functools import cached_property

import numpy as np

from simstudy.methods.sample import finite_times, packed_outcomes
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.terms import Terms
from simstudy.sharing import shared
from simstudy.survival.covariates import as_matrix
from simstudy.survival.target import require_events, tie_close_times


class Subjects:
    """They are checked once for all the methods of a replicate, so nobody may change them."""

    def __init__(self, cohort: Cohort, X: np.ndarray) -> None:
        require_events(cohort.event)
        self._cohort = cohort
        self.X = as_matrix(X)
        self.time = tie_close_times(finite_times(cohort))
        self.event = cohort.event

    @cached_property
    def y(self) -> np.ndarray:
        y = packed_outcomes(self._cohort)
        y.flags.writeable = False
        return y


@shared
def subjects_of(cohort: Cohort, terms: Terms) -> Subjects:
    return Subjects(cohort, terms.evaluate(cohort.columns, len(cohort.time)))
