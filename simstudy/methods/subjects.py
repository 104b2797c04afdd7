"""The data that a model is fitted to or scored on."""

from typing import NamedTuple

import numpy as np

from simstudy.methods.sample import packed_outcomes
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.terms import Terms
from simstudy.sharing import shared
from simstudy.survival.covariates import as_matrix
from simstudy.survival.target import unpack


class Subjects(NamedTuple):
    """They are checked once for all the methods of a replicate, so nobody may change them."""

    X: np.ndarray
    y: np.ndarray
    time: np.ndarray
    event: np.ndarray


@shared
def subjects_of(cohort: Cohort, terms: Terms) -> Subjects:
    y = packed_outcomes(cohort)
    y.flags.writeable = False
    time, event = unpack(y)
    return Subjects(as_matrix(terms.evaluate(cohort.columns, len(y))), y, time, event)
