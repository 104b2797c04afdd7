"""What a scenario implies for its population. Means over covariates use fixed Sobol points.

Times and curves are those of the event itself, as if nothing could censor it or compete with it.
"""

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.draws import EvenDraws, rows_of
from simstudy.scenarios.expressions import Values
from simstudy.scenarios.quadrature import PANELS, restricted_moments

if TYPE_CHECKING:
    from simstudy.scenarios.staged import StagedScenario

TEST_ROWS = 10_000
_ROWS_WITH_HIDDEN = 2**10  # each is averaged over many hidden values
_MOMENT_ROWS = 2**13
_CENSORING_ROWS = 2**15
_CURVE_ROWS = 2**14
_HIDDEN_POINTS = (64, 4096)  # the fewest and most for each row
_POINTS_AT_ONCE = 2**14
_PANELS_WITH_HIDDEN = 3  # of quadrature, whose error is then still below that of the hidden points
_JUST_BEFORE = 1 - 1e-12


class TestSet(NamedTuple):
    """Covariates shared by every replicate, with E[g(T) | X, a] under each arm."""

    X: np.ndarray
    minus: np.ndarray
    plus: np.ndarray
    optimal_value: float

    def value(self, arms: Any) -> float:
        """The value of the rule that gives the second arm where `arms` is positive."""
        return _mean_of_chosen(self.minus, self.plus, np.asarray(arms) > 0)


@kernel
def _mean_of_chosen(first: np.ndarray, second: np.ndarray, takes_second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        under_first = first[i]
        under_second = second[i]
        total += under_second if takes_second[i] else under_first
    return total / len(first)


class Truth:
    def __init__(self, scenario: "StagedScenario") -> None:
        self._scenario = scenario
        assigned_by = scenario.assignment.names if scenario.assignment else set()
        self._has_hidden = bool(set(scenario.population.hidden) & scenario.survival.names)
        self._assigned_by = assigned_by if self._has_hidden else set()

    def _draws(self, rows: int, censored: bool = False, twins: bool = False) -> EvenDraws:
        scenario = self._scenario
        stages = (scenario.config.get("resample"), scenario.accrual, *scenario.competing)
        extra = sum(stage is not None for stage in stages) + censored
        return EvenDraws(scenario.population.drawn + 2 + extra, rows, twins)

    def values(self, rows: int, arm: int | None = None) -> dict[str, Any]:
        """All that laws can name for an even sample, in the arms as assigned or with everyone in one."""
        scenario = self._scenario
        columns = scenario.subjects(self._draws(rows)).columns
        if arm is not None and scenario.assignment is not None:
            columns |= scenario.assignment.columns(np.full(rows, arm))
        return scenario.values(columns)

    def population(self, rows: int) -> Cohort:
        """An uncensored sample that is spread evenly, and so stands in for a much larger one."""
        return self._scenario.followed_throughout(self._draws(rows))

    def huge_trial(self, rows: int, censoring_factor: float, n: int, randomised: bool = False) -> Cohort:
        """An even sample with the whole follow-up, analysed at the share of events that a trial of n has."""
        events = self._scenario.event_count(n)
        scaled = None if events is None else round(events / n * rows)
        draws = self._draws(rows, censored=True, twins=randomised and self._scenario.has_treatment)
        return self._scenario.trial(draws, censoring_factor, scaled, randomised)

    def check_laws(self, rows: int) -> None:
        scenario = self._scenario
        values = self.values(rows)
        for law in (scenario.survival, *scenario.competing, scenario.censoring):
            first, _ = _distinct_rows(values, law.names, rows)
            law.check(rows_of(values, first), len(first))

    @cached_property
    def _exposure(self) -> tuple[Any, np.ndarray, np.ndarray]:
        """The censoring law, the time for which each subject is exposed to it, and their entry."""
        scenario = self._scenario
        draws = self._draws(_CENSORING_ROWS)
        values = scenario.values(scenario.subjects(draws).columns)
        with np.errstate(all="ignore"):
            return scenario.censoring(values), scenario.first_events(draws, values)[1], scenario.entries(draws)

    def _censoring_chances(self, factor: float) -> np.ndarray:
        law, time, _ = self._exposure
        if factor == np.inf:
            return np.zeros(len(time))
        with np.errstate(all="ignore"):
            return -np.expm1(-law.cumulative_hazard(np.minimum(time * _JUST_BEFORE / factor, 1e100)))

    def some_are_followed_for_ever(self, factor: float) -> bool:
        return bool((np.isinf(self._exposure[1]) & (self._censoring_chances(factor) < 1)).any())

    def censoring_rate(self, factor: float, n: int | None = None) -> float:
        """The share whose follow-up ends, by `factor` × C or the analysis, before any event and the horizon."""
        analysis = self._scenario.analysis
        if analysis is not None and analysis.events is not None:
            if n is None and "n" not in analysis.events.names:
                raise InputError("With an analysis at a fixed number of events, the censoring rate depends on n.")
            return float(self.huge_trial(_CENSORING_ROWS, factor, n or _CENSORING_ROWS).censored.mean())
        _, time, entry = self._exposure
        date = np.inf if analysis is None else analysis.time
        return float(np.where(entry + time > date, 1, self._censoring_chances(factor))[entry < date].mean())

    @cached_property
    def rho2(self) -> float:
        """var E(Y | X, A) / var Y for Y = min(T, τ), or NaN if Y has no variance."""
        rows = _ROWS_WITH_HIDDEN if self._has_hidden else _MOMENT_ROWS
        moments = self._moments(self.values(rows), rows, given_arm=True)
        mean = moments["identity"]
        square = moments["square"].mean()
        variance = square - mean.mean() ** 2 if np.isfinite(square) else 0
        return float(mean.var() / variance) if variance > 0 else np.nan

    @cached_property
    def test_set(self) -> TestSet:
        scenario = self._scenario
        if not scenario.has_treatment:
            raise InputError(f"Scenario '{scenario.name}' has no treatment, so a rule has nothing to choose.")
        if len(scenario.arms) > 2:
            raise InputError(
                f"A rule chooses between two arms, but scenario '{scenario.name}' has {len(scenario.arms)}."
            )
        rows = _ROWS_WITH_HIDDEN if self._has_hidden else TEST_ROWS
        X = scenario.covariates.matrix(self.values(rows), rows)
        X.flags.writeable = False
        minus, plus = (self._moments(self.values(rows, arm), rows)[scenario.scale] for arm in (0, 1))
        return TestSet(X, minus, plus, float(np.maximum(minus, plus).mean()))

    def conditional_mean(self, covariates: Any, arm: int) -> np.ndarray:
        """E[g(min(T, τ)) | X] if everyone got the arm ±1, for a DataFrame or dict of the visible covariates."""
        scenario = self._scenario
        columns = {name: np.asarray(covariates[name]) for name in scenario.covariates.names}
        rows = len(next(iter(columns.values()), covariates))
        if scenario.assignment is not None:
            columns |= scenario.assignment.columns(np.full(rows, int(arm > 0)))
        return self._moments(scenario.values(columns), rows)[scenario.scale]

    def optimal_rule(self, covariates: Any) -> np.ndarray:
        """The better arm, ±1, for each row of the visible covariates."""
        return np.where(self.conditional_mean(covariates, 1) > self.conditional_mean(covariates, -1), 1, -1)

    def _moments(self, values: Values, rows: int, given_arm: bool = False) -> dict[str, np.ndarray]:
        """Each row's `restricted_moments`, averaged over what is hidden.

        With `given_arm`, the arms are as assigned, and so say something about a hidden confounder.
        """
        scenario = self._scenario
        population = scenario.population
        used = set(scenario.survival.names)
        if self._has_hidden:
            used |= {*population.informative, *self._assigned_by, "treated"}
        first, inverse = _distinct_rows(values, used - set(population.hidden), rows)
        points = int(np.clip(2 ** np.floor(np.log2(_POINTS_AT_ONCE / len(first))), *_HIDDEN_POINTS))
        points, panels = (points, _PANELS_WITH_HIDDEN) if self._has_hidden else (1, PANELS)

        parts = []
        for chosen in np.array_split(first, -(-len(first) * points // _POINTS_AT_ONCE)):
            own = rows_of(values, np.repeat(chosen, points))
            weights = np.ones((len(chosen), points))
            if self._has_hidden:
                hidden, weights = population.hidden_given(rows_of(values, chosen), len(chosen), points)
                own |= {name: column.ravel() for name, column in hidden.items()}
            if given_arm and self._assigned_by and scenario.assignment is not None:
                chance = scenario.assignment.chance(own, weights.size)
                weights = weights * np.where(own["treated"], chance, 1 - chance).reshape(weights.shape) + 1e-300
            with np.errstate(all="ignore"):
                moments = restricted_moments(scenario.survival(own), weights.size, scenario.horizon, panels)
            parts.append({k: np.average(x.reshape(weights.shape), 1, weights) for k, x in moments.items()})
        return {name: np.concatenate([part[name] for part in parts])[inverse] for name in parts[0]}

    def _whole_arm(self, arm: int | None, names: set[str]) -> tuple[dict[str, Any], np.ndarray]:
        """The distinct kinds of subject, as far as these names go, and the share of each."""
        values = self.values(_CURVE_ROWS, arm)
        first, inverse = _distinct_rows(values, names, _CURVE_ROWS)
        return rows_of(values, first), np.bincount(inverse) / _CURVE_ROWS

    def survival(self, times: Any, arm: int | None = None) -> np.ndarray:
        """The population's S(t) at each time, if everyone got the arm of this number."""
        values, shares = self._whole_arm(arm, self._scenario.survival.names)
        with np.errstate(all="ignore"):
            law = self._scenario.survival(values)
            return np.array([np.exp(-law.cumulative_hazard(np.full(len(shares), t))) @ shares for t in times])

    def restricted_mean(self, horizon: float, arm: int | None = None) -> float:
        """The population's E min(T, horizon), if everyone got the arm of this number."""
        values, shares = self._whole_arm(arm, self._scenario.survival.names)
        with np.errstate(all="ignore"):
            law = self._scenario.survival(values)
        return float(restricted_moments(law, len(shares), horizon)["identity"] @ shares)

    def incidence(self, horizon: float, arm: int | None = None, cause: int = 1) -> float:
        """The chance that this cause strikes first and by the horizon, if everyone got the arm of this number."""
        values = self.values(_CENSORING_ROWS, arm)
        laws = [self._scenario.survival, *self._scenario.competing]
        law = laws.pop(cause - 1)
        with np.errstate(all="ignore"):
            time = self._draws(_CENSORING_ROWS).times(law, values)
            others = sum(other(values).cumulative_hazard(np.minimum(time, horizon)) for other in laws)
        return float(np.mean((time <= horizon) * np.exp(-others)))

    def facts(self, censoring_factor: float, n: int) -> dict[str, float]:
        scenario = self._scenario
        facts = {"censoring": self.censoring_rate(censoring_factor, n), "rho2": self.rho2}
        if len(scenario.arms) == 2:
            test = self.test_set
            facts |= {"optimal": test.optimal_value, "all +1": test.plus.mean(), "all −1": test.minus.mean()}
        if scenario.config.get("rho2") is not None:
            solved = scenario.config["solve"]["parameter"]
            facts[f"{solved} (solved)"] = scenario.parameters[solved]
        if censoring_factor not in (1, np.inf):
            facts["censoring factor (solved)"] = censoring_factor
        return {name: float(value) for name, value in facts.items() if np.isfinite(value)}


def _distinct_rows(values: Values, names: set[str], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """One row of each kind that the named columns tell apart, and each row's kind."""
    first = np.zeros(1, int)
    kind = np.zeros(rows, int)
    for name in sorted(names):
        if isinstance(values.get(name), np.ndarray) and len(first) < rows:
            level = np.unique(values[name], return_inverse=True)[1]
            _, first, kind = np.unique(kind * rows + level, return_index=True, return_inverse=True)
    return first, kind
