"""What a scenario implies for its population. Means over covariates use fixed Sobol points."""

from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from simstudy.errors import InputError
from simstudy.scenarios.covariates import number
from simstudy.scenarios.quadrature import restricted_moments
from simstudy.scenarios.scenario import Scenario, Subjects

TEST_ROWS = 10_000
_MOMENT_ROWS = 2**13
_CENSORING_ROWS = 2**15


class TestSet(NamedTuple):
    """Covariates shared by every replicate, with E[g(T) | X, a] under each arm."""

    X: np.ndarray
    minus: np.ndarray
    plus: np.ndarray
    optimal_value: float

    def value(self, arms: Any) -> float:
        """The value of the rule that gives the second arm where `arms` is positive."""
        return float((self.minus.sum() + (self.plus - self.minus) @ (np.asarray(arms) > 0)) / len(self.X))


class Truth:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def _covariates(self, rows: int) -> tuple[dict[str, np.ndarray], Any, np.ndarray]:
        """Columns and propensities, with a unit exponential for each row's survival time."""
        uniforms = _sobol(len(self.scenario.covariates.names) + 2, rows)
        return (*self.scenario.assign(uniforms[1:]), -np.log(uniforms[0]))

    def population(self, rows: int) -> Subjects:
        """An uncensored sample that is spread evenly, and so stands in for a much larger one."""
        columns, propensity, hazard = self._covariates(rows)
        with np.errstate(all="ignore"):
            survival = self.scenario.survival(self.scenario.values(columns)).invert(hazard)
        return self.scenario.observe(columns, propensity, survival, np.inf)

    @cached_property
    def _censoring_points(self) -> tuple[Any, np.ndarray]:
        subjects = self.population(_CENSORING_ROWS)
        return self.scenario.censoring(self.scenario.values(subjects.columns)), subjects.time

    def censoring_rate(self, factor: float) -> float:
        """P(factor × C < min(T, τ))."""
        law, time = self._censoring_points
        with np.errstate(all="ignore"):
            return 0.0 if factor == np.inf else float(-np.expm1(-law.cumulative_hazard(time / factor)).mean())

    @cached_property
    def rho2(self) -> float:
        """var E(Y | X, A) / var Y for Y = min(T, τ), or NaN if Y has no variance."""
        law = self.scenario.survival(self.scenario.values(self._covariates(_MOMENT_ROWS)[0]))
        moments = restricted_moments(law, _MOMENT_ROWS, self.scenario.horizon)
        mean, square = moments["identity"], moments["square"].mean()
        variance = square - mean.mean() ** 2 if np.isfinite(square) else 0
        return float(mean.var() / variance) if variance > 0 else np.nan

    @cached_property
    def test_set(self) -> TestSet:
        scenario = self.scenario
        if not scenario.has_treatment:
            raise InputError(f"Scenario '{scenario.name}' has no treatment, so a rule has nothing to choose.")
        columns = self._covariates(TEST_ROWS)[0]
        X = scenario.covariates.matrix(columns)
        X.flags.writeable = False
        minus, plus = (self.conditional_mean(columns, arm) for arm in (-1, 1))
        return TestSet(X, minus, plus, float(np.maximum(minus, plus).mean()))

    def conditional_mean(self, covariates: Any, arm: int) -> np.ndarray:
        """E[g(min(T, τ)) | X, a] for a DataFrame or dict of covariates."""
        scenario = self.scenario
        columns = {name: np.asarray(covariates[name]) for name in scenario.covariates.names}
        rows = len(columns[scenario.covariates.names[0]])
        law = scenario.survival(scenario.values(columns, np.full(rows, float(arm))))
        return restricted_moments(law, rows, scenario.horizon)[scenario.scale]

    def optimal_rule(self, covariates: Any) -> np.ndarray:
        """The better arm, ±1, for each row."""
        return np.where(self.conditional_mean(covariates, 1) > self.conditional_mean(covariates, -1), 1, -1)

    def log_hazard_ratios(self) -> dict[str, float]:
        """The Cox coefficients, if hazards are proportional and log-linear in the covariates and `treated`."""
        scenario = self.scenario
        subjects = self.population(4096)
        terms = scenario.covariates.encode(subjects.columns)
        terms |= {"treated": subjects.columns["treated"]} if scenario.has_treatment else {}
        design = np.column_stack([np.ones(4096), *terms.values()])
        times = np.quantile(subjects.time, np.linspace(0.001, 0.999, 9))[:, None] * np.ones(4096)
        with np.errstate(all="ignore"):
            log_hazard = np.log(scenario.survival(scenario.values(subjects.columns)).cumulative_hazard(times))
        if not np.isfinite(log_hazard).all():
            return {}
        coef, _, rank, _ = np.linalg.lstsq(design, log_hazard[0])
        if rank < len(coef) or np.ptp(log_hazard - design @ coef, axis=1).max() > 1e-6:
            return {}
        return {f"log_hr_{name}": round(float(value), 9) + 0.0 for name, value in zip(terms, coef[1:])}

    def summary(self, censoring_factor: float) -> dict[str, Any]:
        """The truth as plain numbers. `measures` holds the true value of each measure that has one."""
        scenario = self.scenario
        declared = scenario.config.get("truth") or {}
        measures = self.log_hazard_ratios() | {k: number(v, scenario.parameters) for k, v in declared.items()}
        facts = {"censoring": self.censoring_rate(censoring_factor), "rho2": self.rho2}
        if scenario.has_treatment:
            test = self.test_set
            measures["value"] = test.optimal_value
            facts |= {"optimal": test.optimal_value, "all +1": test.plus.mean(), "all −1": test.minus.mean()}
        if scenario.config.get("rho2") is not None:
            solved = scenario.config["solve"]["parameter"]
            facts[f"{solved} (solved)"] = scenario.parameters[solved]
        if censoring_factor not in (1, np.inf):
            facts["censoring factor (solved)"] = censoring_factor
        return {"facts": {k: float(v) for k, v in facts.items() if np.isfinite(v)}, "measures": measures}


@lru_cache(4)
def _sobol(dimensions: int, rows: int) -> np.ndarray:
    from scipy.stats import qmc

    points = qmc.Sobol(dimensions, bits=52, rng=np.random.default_rng(0)).random_base2(
        (rows - 1).bit_length()
    )
    return points[:rows].T.copy()
