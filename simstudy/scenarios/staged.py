"""A scenario made of stages: population → assignment → events → follow-up."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from simstudy.errors import InputError
from simstudy.scenarios.assignment import Assignment
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.draws import Draws, RandomDraws
from simstudy.scenarios.follow_up import Accrual, Analysis
from simstudy.scenarios.law_config import LawConfig
from simstudy.scenarios.population import Population, Rows
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.truth import Truth

_EDGE = 1e-12
_TRIAL_ROWS = 1_000


class Subjects(NamedTuple):
    """A block's subjects before anything has happened to them."""

    columns: dict[str, np.ndarray]  # all that laws can name, hidden covariates included
    arm: np.ndarray | None
    propensity: np.ndarray | None


class StagedScenario(Scenario):
    """Every censoring time is multiplied by `censoring_factor`."""

    def __init__(self, config: dict[str, Any], censoring_factor: float = 1.0, rows: Rows | None = None) -> None:
        super().__init__(config)
        self.censoring_factor = censoring_factor
        treatment = config.get("treatment")
        self.named_arms = "arms" in (treatment or {})
        adders = {"cluster": "clusters", "entry": "accrual", "cause": "competing"}
        added = [name for name, key in adders.items() if config.get(key) is not None] + ["arm"] * self.named_arms
        self.added_columns = [name for name in added if name != "cause"]
        arm_columns = [] if treatment is None else ["a", "treated", *(["arm"] * self.named_arms)]
        clash = set(self.parameters) & {*added, *arm_columns}
        if clash:
            raise InputError(
                f"'{min(clash)}' cannot name a parameter, because the scenario adds a column of that name."
            )

        self.population = Population(config, self.parameters, added, rows or {})
        self.covariates = self.population.visible
        self.assignment = None if treatment is None else Assignment(treatment, self.population, self.parameters)
        self.arms = [] if self.assignment is None else self.assignment.labels or [-1, 1]
        self.propensity_known = self.assignment is not None and self.assignment.known

        names = [*self.parameters, *self.population.names, *arm_columns]
        levels = self.population.levels | ({"arm": self.arms} if self.named_arms else {})
        self.survival = LawConfig("survival", config.get("survival"), names, levels)
        self.causes = list(config.get("competing") or {})
        self.competing = [LawConfig(cause, config["competing"][cause], names, levels) for cause in self.causes]
        # With no censoring law, C is exponential, and infinite unless a rate is asked for.
        self.censoring = LawConfig("censoring", config.get("censoring") or {"law": "exponential"}, names, levels)
        self.accrual = None if config.get("accrual") is None else Accrual(config["accrual"], self.parameters)
        self.analysis = None if config.get("analysis") is None else Analysis(config["analysis"], self.parameters)
        self._truth = Truth(self)

    def with_censoring_factor(self, factor: float) -> Self:
        other = copy(self)
        other.censoring_factor = factor
        return other

    @property
    def has_truth(self) -> bool:
        return True

    @property
    def truth(self) -> Truth:
        return self._truth

    @property
    def censoring_rate(self) -> float:
        """The share of the population whose follow-up ends before any event and before the horizon."""
        return self.truth.censoring_rate(self.censoring_factor)

    def facts(self, n: int) -> dict[str, float]:
        return self.truth.facts(self.censoring_factor, n)

    def draw(self, n: int, generators: Sequence[np.random.Generator]) -> Cohort:
        cohort = self.trial(RandomDraws(generators, n), self.censoring_factor, self.event_count(n))
        if not np.isfinite(cohort.time).all():
            raise self._endless()
        return cohort

    def draw_fresh(self, n: int, generator: np.random.Generator) -> Cohort:
        return self.followed_throughout(RandomDraws([generator], n))

    def event_count(self, n: int) -> int | None:
        return None if self.analysis is None else self.analysis.event_count(n)

    def check(self, n: int) -> None:
        self.truth.check_laws(_TRIAL_ROWS)
        if self.assignment is not None and self.config["treatment"].get("block") is not None:
            self.assignment.block_counts(n)
        if self.analysis is None and self.truth.some_are_followed_for_ever(self.censoring_factor):
            raise self._endless()
        self.event_count(n)

    def _endless(self) -> InputError:
        return InputError(
            f"In scenario '{self.name}' some subjects never fail, so it needs a horizon, censoring or an analysis."
        )

    def subjects(self, draws: Draws, randomised: bool = False) -> Subjects:
        """With `randomised`, each arm keeps its overall share but is given by chance alone.

        Every other row's lot then lies half a turn on, so that twins fall in opposite arms and their noise cancels.
        """
        uniforms = draws.uniforms(self.population.drawn + 1)
        columns = self.population.draw(uniforms[:, :-1], draws)
        if self.assignment is None:
            return Subjects(columns, None, None)
        rows = draws.replicates * draws.n
        shares = self.assignment.shares(self.values(columns), rows)
        lots = uniforms[:, -1]
        if randomised:
            shares = shares.mean(axis=1, keepdims=True)
            lots = (lots + np.arange(draws.n) % 2 / 2) % 1
        arm = self.assignment.draw(lots, shares, draws)
        propensity = np.broadcast_to(np.clip(shares[1], _EDGE, 1 - _EDGE), rows)
        return Subjects(columns | self.assignment.columns(arm), arm, propensity)

    def followed_throughout(self, draws: Draws) -> Cohort:
        """Subjects who are followed to their event or the horizon, with no censoring and no competing event."""
        subjects = self.subjects(draws)
        with np.errstate(all="ignore"):
            survival = draws.times(self.survival, self.values(subjects.columns))
        time = np.minimum(survival, self.horizon or np.inf)
        event = (survival == time) & np.isfinite(time)
        return self._cohort(draws, subjects, time, event, np.zeros(len(time), bool), np.zeros(len(time)))

    def trial(self, draws: Draws, censoring_factor: float, events: int | None, randomised: bool = False) -> Cohort:
        """The whole design. Censoring is drawn last, so that a sweep over its rate keeps everything else."""
        subjects = self.subjects(draws, randomised)
        values = self.values(subjects.columns)
        with np.errstate(all="ignore"):
            survival, end, cause = self.first_events(draws, values)
            entry = self.entries(draws)
            censoring: Any = np.inf
            if censoring_factor < np.inf:
                censoring = censoring_factor * draws.times(self.censoring, values)
        time = np.minimum(end, censoring)
        censored = censoring < end
        cohort = self._cohort(draws, subjects, time, (survival == time) & (time < np.inf), censored, entry)
        if cause is not None:
            cohort = replace(cohort, cause=cause * ~censored)
        if self.analysis is not None:
            return self.analysis.cut(cohort, entry, events)
        if self.accrual is not None:
            return replace(cohort, duration=(entry + time).reshape(len(cohort), -1).max(axis=1))
        return cohort

    def first_events(self, draws: Draws, values: dict[str, Any]) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The time of the event; that of the first event of any kind, or the horizon; and that event's cause."""
        survival = draws.times(self.survival, values)
        end = np.minimum(survival, self.horizon or np.inf)
        if not self.competing:
            return survival, end, None
        times = np.array([survival, *(draws.times(law, values) for law in self.competing)])
        end = np.minimum(end, times.min(axis=0))
        happened = (times == end) & (end < np.inf)
        return survival, end, (1 + happened.argmax(axis=0)) * happened.any(axis=0)

    def entries(self, draws: Draws) -> np.ndarray:
        if self.accrual is None:
            return np.zeros(draws.replicates * draws.n)
        uniforms = draws.uniforms(1)[:, 0]
        # Rows are in order of entry, which permuted blocks follow. Clusters recruit side by side.
        if self.population.cluster_size is None and not draws.independent:
            uniforms.sort(axis=1)
        return self.accrual.entry(uniforms.ravel())

    def _cohort(
        self,
        draws: Draws,
        subjects: Subjects,
        time: np.ndarray,
        event: np.ndarray,
        censored: np.ndarray,
        entry: np.ndarray,
    ) -> Cohort:
        two_arms = len(self.arms) == 2
        unseen = [*self.population.hidden, *(() if two_arms else ("a", "treated"))]
        columns = {name: column for name, column in subjects.columns.items() if name not in unseen}
        if self.population.cluster_size is not None:
            columns["cluster"] = np.tile(np.arange(draws.n) // self.population.cluster_size, draws.replicates)
        if self.accrual is not None:
            columns["entry"] = entry
        starts = draws.n * np.arange(draws.replicates + 1)
        return Cohort(starts, time, event, censored, columns, subjects.propensity, two_arms=two_arms)

    def _pair_propensity(self, cohort: Cohort) -> np.ndarray | None:
        if self.assignment is None or cohort.propensity is None:
            return None
        if len(self.arms) == 2:
            return cohort.propensity if self.pair == (0, 1) else 1 - cohort.propensity
        first, second = self.assignment.shares({}, 1)[list(self.pair), 0]
        return np.full(len(cohort.time), second / (first + second))
