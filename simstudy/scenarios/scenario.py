"""What every scenario offers."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.design_matrix import Covariates
from simstudy.scenarios.expressions import Values, number
from simstudy.scenarios.schema import check_layout

if TYPE_CHECKING:
    import pandas as pd

    from simstudy.scenarios.truth import Truth


class Scenario(ABC):
    """A way to draw samples, built from a plain config.

    Attributes
    ----------
    name : str
    parameters : dict
    horizon : float or None
    covariates : Covariates
        The `names` and `levels` of those that methods see.
    arms : list
        The arms' names, or −1 and 1 if it gives none. It is empty without a treatment.
    """

    covariates: Covariates
    arms: list[Any]
    named_arms = False
    added_columns: Sequence[str] = ()  # that a model's terms may use
    causes: Sequence[str] = ()  # of competing events
    propensity_known = False
    censoring_factor = 1.0

    def __init__(self, config: dict[str, Any]) -> None:
        check_layout(config)
        self.config = config
        self.name: str = config.get("name", "scenario")
        self.parameters: dict[str, Any] = {}
        for name, value in (config.get("parameters") or {}).items():
            self.parameters[name] = self._parameter(value)
        self.horizon = None if config.get("horizon") is None else number(config["horizon"], self.parameters)
        if self.horizon is not None and self.horizon <= 0:
            raise InputError(f"The horizon must be positive, not {self.horizon:g}.")
        self.scale: str = config.get("scale", "log")
        check_choice("scale", self.scale, ("log", "identity"))
        self._pair: tuple[int, int] | None = None

    def _parameter(self, value: Any) -> Any:
        return number(value, self.parameters)

    @property
    def has_treatment(self) -> bool:
        return bool(self.arms)

    @property
    def has_two_arms(self) -> bool:
        """Whether methods see two arms, as `a` and `treated`."""
        return len(self.arms) == 2 or self._pair is not None

    @property
    def pair(self) -> tuple[int, int]:
        """The numbers of the two arms that methods compare, the control first."""
        self.check_two_arms()
        return self._pair or (0, 1)

    def check_two_arms(self) -> None:
        if not self.has_treatment:
            raise InputError(f"Scenario '{self.name}' has no treatment.")
        if not self.has_two_arms:
            raise InputError(
                f"Scenario '{self.name}' has {len(self.arms)} arms. Give the method the two that it compares, "
                f"as in `arms: [{self.arms[0]}, {self.arms[-1]}]`."
            )

    def comparing(self, arms: Any) -> Self:
        """The scenario as a method sees it that compares only these two arms, the control first."""
        if not self.named_arms:
            raise InputError(f"Scenario '{self.name}' does not name its arms, so `arms` cannot choose among them.")
        if not isinstance(arms, list | tuple) or len(arms) != 2 or arms[0] == arms[1]:
            raise InputError(f"`arms` names two different arms, the control first; got {arms!r}.")
        for arm in arms:
            check_choice("arm", arm, self.arms)
        view = copy(self)
        view._pair = (self.arms.index(arms[0]), self.arms.index(arms[1]))
        return view

    def seen(self, cohort: Cohort) -> Cohort:
        """The part of a cohort that a method of this scenario gets."""
        if self._pair is None:
            return cohort
        first, second = (cohort.columns["arm"] == self.arms[arm] for arm in self._pair)
        columns = {**cohort.columns, "a": 2.0 * second - 1, "treated": 1.0 * second}
        paired = replace(cohort, columns=columns, propensity=self._pair_propensity(cohort), two_arms=True)
        return paired.keep(first | second)

    def _pair_propensity(self, cohort: Cohort) -> np.ndarray | None:
        return None

    def values(self, columns: Values) -> dict[str, Any]:
        """Everything that an expression can name."""
        return {**self.parameters, **columns}

    def sample(self, n: int, seed: int = 0) -> "pd.DataFrame":
        """Draw one data set.

        Parameters
        ----------
        n : int
        seed : int

        Returns
        -------
        DataFrame
            `time`, `event`, the arm `a` as ±1, the covariates that are not hidden, and any of `cause`, `arm`,
            `cluster` and `entry` that the scenario adds. A subject followed to the horizon has no event.
        """
        if not isinstance(n, Integral) or n < 1:
            raise InputError(f"n must be a positive whole number, not {n!r}.")
        return self.draw(n, [np.random.default_rng([seed, zlib.crc32(self.name.encode())])]).frame()

    @abstractmethod
    def draw(self, n: int, generators: Sequence[np.random.Generator]) -> Cohort:
        """A block of replicates, each from its own generator."""

    @abstractmethod
    def draw_fresh(self, n: int, generator: np.random.Generator) -> Cohort:
        """New subjects on whom to score a model."""

    @abstractmethod
    def check(self, n: int) -> None:
        """Refuse now whatever would stop a run at this sample size."""

    @abstractmethod
    def facts(self, n: int) -> dict[str, float]:
        """What the scenario implies for its population, such as its `censoring` rate."""

    @property
    def has_truth(self) -> bool:
        return False

    @property
    def truth(self) -> "Truth":
        """The population's ρ², optimal rule and survival curves."""
        raise InputError(
            f"Scenario '{self.name}' comes from a generator, so nothing true follows from it. "
            "Declare true values under `truth`."
        )
