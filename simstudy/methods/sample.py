"""The one argument of a method."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from simstudy.errors import InputError
from simstudy.methods.terms import default_terms, terms_of
from simstudy.scenarios.scenario import Scenario, Subjects
from simstudy.survival.target import survival_target

if TYPE_CHECKING:
    import pandas as pd


class Sample:
    """One simulated data set. Each method gets its own copies, so it may change them freely.

    `seed` is the same for every method of the replicate, as suits folds. `rng` is the method's own.
    """

    def __init__(
        self, scenario: Scenario, subjects: Subjects, replicate: int, seed: int, own_seed: int
    ) -> None:
        self.scenario, self.replicate, self.seed = scenario, replicate, seed
        self.horizon = scenario.horizon
        self.n = len(subjects.time)
        self.flags: list[str] = []
        self._subjects, self._own_seed = subjects, own_seed

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._own_seed)

    @cached_property
    def data(self) -> "pd.DataFrame":
        """Columns `time`, `event`, `a` (if there is a treatment) and the covariates."""
        return self._subjects.frame()

    @cached_property
    def X(self) -> np.ndarray:
        """The covariates as numbers, with an indicator for each level but the first of a category."""
        return self.scenario.covariates.matrix(self._subjects.columns)

    @cached_property
    def y(self) -> np.ndarray:
        return survival_target(self._subjects.time, self._subjects.event)

    @property
    def time(self) -> np.ndarray:
        return self.y["time"]

    @property
    def event(self) -> np.ndarray:
        return self.y["event"]

    @cached_property
    def treatment(self) -> np.ndarray:
        """The arms, as ±1."""
        if not self.scenario.has_treatment:
            raise InputError(f"Scenario '{self.scenario.name}' has no treatment.")
        return self._subjects.columns["a"].copy()

    @cached_property
    def propensity(self) -> np.ndarray | None:
        """P(A = +1 | X), or None where the scenario keeps it from the methods."""
        return np.array(self._subjects.propensity) if self.scenario.propensity_known else None

    @property
    def test_X(self) -> np.ndarray:
        """The covariates on which rules are scored. Read-only."""
        return self.scenario.truth.test_set.X

    def design(self, terms: Any = None) -> tuple[np.ndarray, list[str]]:
        """A model matrix and its column names. The default terms are the covariates and `treated`."""
        if terms is not None:
            basis = terms_of(self.scenario, terms)
            return basis.evaluate(self._subjects.columns), basis.names
        arm = [self._subjects.columns["treated"]] if self.scenario.has_treatment else []
        return np.column_stack([self.X, *arm]), default_terms(self.scenario)

    def score_rule(self, arms: Any) -> dict[str, float]:
        """The `value` and `regret` of a rule, given its arms or scores (positive for +1) on `test_X`."""
        test = self.scenario.truth.test_set
        if np.shape(arms) != (len(test.X),) or np.isnan(arms).any():
            raise InputError(
                f"A rule must give an arm, and never NaN, for each of the {len(test.X):,} test rows."
            )
        value = test.value(arms)
        return {"value": value, "regret": test.optimal_value - value}

    def flag(self, reason: str) -> None:
        """Mark this fit as doubtful. It still counts, and the summary says how many were flagged."""
        self.flags.append(str(reason))
