"""The one argument of a method."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.methods.replicate import Replicate
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.design_matrix import Covariates
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.terms import terms_of
from simstudy.sharing import shared
from simstudy.targets import typed

if TYPE_CHECKING:
    import pandas as pd

_NEVER = 1e300  # stands for the time of a new subject who never fails
_OUTCOME = np.dtype([("event", bool), ("time", float)])


class Sample:
    """One simulated data set. Each method gets its own copies, so it may change them freely.

    Attributes
    ----------
    n : int
        The number of rows. With staggered entry, those who had not entered by the analysis are left out.
    replicate : int
    horizon : float or None
    seed : int
        The same for every method of the replicate, as suits folds.
    rng : numpy.random.Generator
        The method's own.

    Examples
    --------
    >>> import simstudy
    >>> def events(sample):
    ...     return {"share": sample.event.mean()}
    >>> simstudy.replay({"scenarios": ["weibull"], "methods": [events]}).results["value"].tolist()
    [1.0]
    """

    def __init__(self, scenario: Scenario, replicate: Replicate, label: str, cohort: Cohort | None = None) -> None:
        self.scenario = scenario
        self.replicate = replicate.number
        self.horizon = scenario.horizon
        self.flags: list[str] = []
        self._source = replicate
        self._label = label
        self.cohort = scenario.seen(replicate.cohort if cohort is None else cohort)
        self.n = len(self.cohort.time)

    @cached_property
    def seed(self) -> int:
        return self._source.shared_seed

    @property
    def own_seed(self) -> int:
        return self._source.seed_of(self._label)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.own_seed)

    @cached_property
    def fresh(self) -> "Sample":
        """At least 2,000 new subjects from the same scenario, uncensored, on whom to score a model."""
        return Sample(self.scenario, self._source, self._label, self._source.fresh)

    @cached_property
    def data(self) -> "pd.DataFrame":
        """Columns `time`, `event`, `a` (if there are two arms), the covariates, and any that the scenario adds."""
        return self.cohort.frame()

    @cached_property
    def X(self) -> np.ndarray:
        """The covariates as numbers, with an indicator for each level but the first of a category."""
        return _covariate_matrix(self.scenario.covariates, self.cohort).copy()

    @cached_property
    def y(self) -> np.ndarray:
        """The outcomes, as `survival_target` packs them."""
        return packed_outcomes(self.cohort)

    @property
    def time(self) -> np.ndarray:
        return self.y["time"]

    @property
    def event(self) -> np.ndarray:
        return self.y["event"]

    @cached_property
    def treatment(self) -> np.ndarray:
        """The arms, as ±1."""
        self.scenario.check_two_arms()
        return self.cohort.columns["a"].copy()

    @cached_property
    def propensity(self) -> np.ndarray | None:
        """P(A = +1 | X), or None where the scenario keeps it from the methods."""
        return np.array(self.cohort.propensity) if self.scenario.propensity_known else None

    @property
    def test_X(self) -> np.ndarray:
        """The covariates on which rules are scored. Read-only."""
        return self.scenario.truth.test_set.X

    def design(self, terms: Any = None) -> tuple[np.ndarray, list[str]]:
        """A model matrix and its column names. The default terms are the covariates and `treated`."""
        basis = terms_of(self.scenario, terms)
        return basis.evaluate(self.cohort.columns, self.n), list(basis.names)

    def groups(self, names: list[str]) -> np.ndarray:
        """Each row's number among the distinct combinations of these columns."""
        from simstudy.survival.groups import combine_groups

        return combine_groups([self.cohort.columns[name] for name in names])

    def score_rule(self, arms: Any) -> dict[str, float]:
        """The `value` and `regret` of a rule, given its arms or scores (positive for +1) on `test_X`."""
        test = self.scenario.truth.test_set
        if np.shape(arms) != (len(test.X),) or np.isnan(arms).any():
            raise InputError(f"A rule must give an arm, and never NaN, for each of the {len(test.X):,} test rows.")
        value = test.value(arms)
        return {"value": value, "regret": test.optimal_value - value}

    def flag(self, reason: str) -> None:
        """Mark this fit as doubtful. It still counts, and the summary says how many were flagged."""
        self.flags.append(str(reason))


@shared
def _covariate_matrix(covariates: Covariates, cohort: Cohort) -> np.ndarray:
    return covariates.matrix(cohort.columns, len(cohort.time))


def packed_outcomes(cohort: Cohort) -> np.ndarray:
    y = np.empty(len(cohort.time), _OUTCOME)
    y["event"] = cohort.event
    y["time"] = np.minimum(cohort.time, _NEVER)
    return y


def grouping_columns(scenario: Scenario, option: str, names: Any) -> list[str]:
    """The columns that an option such as `strata` names."""
    names = typed(option, names, list[str])
    for name in names:
        check_choice(f"column (in {option})", name, [*scenario.covariates.names, *scenario.added_columns])
    return names
