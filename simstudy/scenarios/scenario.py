"""A scenario: covariates, an optional treatment, and the laws of survival and censoring."""

import zlib
from copy import copy
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from simstudy.errors import InputError, check_choice, check_keys
from simstudy.scenarios.covariates import Covariates, number
from simstudy.scenarios.expressions import Expression, Values, parse_terms
from simstudy.scenarios.law_config import LawConfig, check_expression
from simstudy.scenarios.schema import check_layout

if TYPE_CHECKING:
    import pandas as pd

    from simstudy.scenarios.truth import Truth


class Subjects(NamedTuple):
    """`columns` holds the covariates and, if there is a treatment, `a` (±1) and `treated` (0/1)."""

    columns: dict[str, np.ndarray]
    propensity: np.ndarray | None
    time: np.ndarray
    event: np.ndarray
    censored: np.ndarray  # lost before the horizon

    def frame(self) -> "pd.DataFrame":
        import pandas as pd

        arm = {"a": self.columns["a"].astype(int)} if "a" in self.columns else {}
        covariates = {name: column for name, column in self.columns.items() if name not in ("a", "treated")}
        return pd.DataFrame({"time": self.time, "event": self.event.copy(), **arm, **covariates})


class Scenario:
    """Built from a plain config, which it checks. Every censoring time is multiplied by `censoring_factor`."""

    def __init__(self, config: dict[str, Any], censoring_factor: float = 1.0) -> None:
        check_layout(config)
        self.config, self.censoring_factor = config, censoring_factor
        self.name: str = config.get("name", "scenario")
        self.parameters: dict[str, Any] = {}
        for name, value in (config.get("parameters") or {}).items():
            self.parameters[name] = number(value, self.parameters)
        self.horizon = None if config.get("horizon") is None else number(config["horizon"], self.parameters)
        if self.horizon is not None and self.horizon <= 0:
            raise InputError(f"The horizon must be positive, not {self.horizon:g}.")
        self.scale: str = config.get("scale", "log")
        check_choice("scale", self.scale, ("log", "identity"))
        self.covariates = Covariates(config.get("covariates"), config.get("correlation"), self.parameters)

        self.names = [*self.parameters, *self.covariates.names]
        self.has_treatment = (treatment := config.get("treatment")) is not None
        if treatment is not None:
            check_keys("treatment key", treatment, ("probability", "known"))
            self._probability = self.checked(Expression(treatment.get("probability", 0.5)))
            self.names += ["a", "treated"]
        self.propensity_known = bool(treatment is not None and treatment.get("known", True))

        self.survival = LawConfig("survival", config.get("survival"), self.names, self.covariates.levels)
        # With no censoring law, C is exponential, and infinite unless a rate is asked for.
        censoring = config.get("censoring") or {"law": "exponential"}
        self.censoring = LawConfig("censoring", censoring, self.names, self.covariates.levels)

    def checked(self, expression: Expression) -> Expression:
        return check_expression(expression, self.names, self.covariates.levels)

    def terms(self, basis: Any) -> tuple[Expression, ...]:
        """A model's terms, from their list or from the name of one of the scenario's `bases`."""
        if isinstance(basis, str):
            bases = self.config.get("bases") or {}
            check_choice(f"basis (of scenario '{self.name}')", basis, bases)
            basis = bases[basis]
        if not isinstance(basis, list | tuple) or not basis:
            raise InputError(f"A model's terms are a list, such as [x1, a, a * x1]; got {basis!r}.")
        return tuple(map(self.checked, parse_terms(basis)))

    def values(self, columns: Values, a: np.ndarray | None = None) -> dict[str, Any]:
        """Everything that an expression can name, with the arms set to `a` if given."""
        return {**self.parameters, **columns, **({} if a is None else {"a": a, "treated": (a + 1) / 2})}

    def sample(self, n: int, seed: int = 0) -> "pd.DataFrame":
        """n subjects: `time`, `event`, `a` (±1, if there is a treatment) and the covariates.

        A subject followed to the horizon has that time and no event.
        """
        if not isinstance(n, Integral) or n < 1:
            raise InputError(f"n must be a positive whole number, not {n!r}.")
        return self.draw(n, np.random.default_rng([seed, zlib.crc32(self.name.encode())])).frame()

    def draw(self, n: int, rng: np.random.Generator) -> Subjects:
        # Censoring is drawn last, so that a sweep over its rate keeps everything else.
        columns, propensity = self.assign(rng.random((len(self.covariates.names) + 1, n)))
        values = self.values(columns)
        with np.errstate(all="ignore"):
            survival = self.survival(values).draw(rng, n)
            uncensored = self.censoring_factor == np.inf
            censoring = np.inf if uncensored else self.censoring_factor * self.censoring(values).draw(rng, n)
        return self.observe(columns, propensity, survival, censoring)

    def assign(self, uniforms: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray | None]:
        """Covariates, arms and P(A = +1 | X), from a row of uniforms for each covariate and one for the arm."""
        columns = self.covariates.from_uniforms(uniforms[:-1])
        if not self.has_treatment:
            return columns, None
        propensity = np.full(uniforms.shape[1], self._probability(self.values(columns)), float)
        if not ((propensity >= 0) & (propensity <= 1)).all():
            raise InputError(
                f"The treatment probability '{self._probability.text}' leaves 0 to 1. Try expit(…)."
            )
        treated = 1.0 * (uniforms[-1] < propensity)
        return {**columns, "a": 2 * treated - 1, "treated": treated}, np.clip(propensity, 1e-12, 1 - 1e-12)

    def observe(
        self, columns: dict[str, np.ndarray], propensity: Any, survival: Any, censoring: Any
    ) -> Subjects:
        end = np.minimum(survival, self.horizon or np.inf)
        time = np.minimum(end, censoring)
        if not np.isfinite(time).all():
            raise InputError(f"In scenario '{self.name}' some subjects never fail, so it needs a horizon.")
        return Subjects(columns, propensity, time, survival == time, censoring < end)

    def with_censoring_factor(self, factor: float) -> "Scenario":
        other = copy(self)
        other.censoring_factor, other.truth = factor, self.truth
        return other

    @property
    def censoring_rate(self) -> float:
        """P(C < min(T, τ)) in the population."""
        return self.truth.censoring_rate(self.censoring_factor)

    @cached_property
    def truth(self) -> "Truth":
        """The population's ρ², optimal rule, values and hazard ratios."""
        from simstudy.scenarios.truth import Truth

        return Truth(self)
