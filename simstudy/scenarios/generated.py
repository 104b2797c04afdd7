"""A scenario whose samples come from the user's own function."""

import random
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.design_matrix import Covariates
from simstudy.scenarios.scenario import Scenario
from simstudy.survival.encoding import MAX_LEVELS
from simstudy.survival.target import survival_target
from simstudy.targets import check_arguments, import_target, takes

# Columns with these names describe the design or the outcome, so no model takes them as terms by default.
_NOT_COVARIATES = ("a", "treated", "arm", "cause", "cluster", "entry", "start", "stop", "id")
_TRIAL_ROWS = 1_000


class GeneratedScenario(Scenario):
    """Calls `generate(n, rng, **parameters)` for a DataFrame with `time`, `event`, and any arm as `a` or `treated`."""

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        settings = dict(config["generator"])
        if "_target_" not in settings:
            raise InputError("`generator` needs a `_target_`, such as my_file.generate.")
        self._generate = import_target(settings.pop("_target_"))
        # A parameter that the function does not take may be there for `truth` or `horizon`.
        self._arguments = {key: value for key, value in self.parameters.items() if takes(self._generate, key)}
        self._arguments |= settings
        check_arguments("the generator", self._generate, self._arguments, skip=2)

        self._trial = self.draw(_TRIAL_ROWS, [np.random.default_rng(0)])
        columns = self._trial.columns
        self.named_arms = "arm" in columns and not self._trial.two_arms
        self.arms = [-1, 1] * self._trial.two_arms or (np.unique(columns["arm"]).tolist() if self.named_arms else [])
        texts = {name: sorted(set(map(str, column))) for name, column in columns.items() if column.dtype.kind in "OU"}
        numeric = [name for name, column in columns.items() if column.dtype.kind in "biuf"]
        levels = {name: found for name, found in texts.items() if len(found) <= MAX_LEVELS}
        names = [name for name in columns if name not in _NOT_COVARIATES and (name in numeric or name in levels)]
        self.covariates = Covariates(names, {name: levels[name] for name in names if name in levels})
        self.added_columns = [name for name in columns if name not in names]

    def _parameter(self, value: Any) -> Any:
        """An expression is worked out. Any other value reaches the generator as it is."""
        if isinstance(value, str):
            with suppress(InputError):
                return super()._parameter(value)
        return value

    def draw(self, n: int, generators: Sequence[np.random.Generator]) -> Cohort:
        frames = [self._frame(n, generator) for generator in generators]
        data = pd.concat(frames, ignore_index=True)
        try:
            y = survival_target(data.pop("time"), data.pop("event"))
        except InputError as error:
            raise InputError(f"In the generator's data, {error}") from None
        time = np.minimum(y["time"], self.horizon or np.inf)
        event = y["event"] & (y["time"] == time)
        columns = {str(name): data[name].to_numpy() for name in data}
        cause = columns.pop("cause") * (y["time"] == time) if "cause" in columns else None
        ended = event if cause is None else cause > 0
        arms = _two_arms(columns)
        starts = np.cumsum([0, *map(len, frames)])
        censored = ~ended & (time < (self.horizon or np.inf))
        return Cohort(starts, time, event, censored, columns | arms, cause=cause, two_arms=bool(arms))

    def _frame(self, n: int, generator: np.random.Generator) -> pd.DataFrame:
        """The global generators are seeded too, from a copy, so that the function gets its own untouched."""
        states = np.random.get_state(), random.getstate()
        seed = int(deepcopy(generator).bit_generator.jumped().random_raw()) % 2**32  # type: ignore[attr-defined]
        np.random.seed(seed)
        random.seed(seed)
        try:
            frame = self._generate(n, generator, **deepcopy(self._arguments))
        except Exception as error:
            raise InputError(
                f"The generator of scenario '{self.name}' failed: {type(error).__name__}: {error}"
            ) from error
        finally:
            np.random.set_state(states[0])
            random.setstate(states[1])
        if not isinstance(frame, pd.DataFrame) or not {"time", "event"} <= set(frame.columns):
            raise InputError("A generator must return a DataFrame with the columns `time` and `event`.")
        return frame

    def draw_fresh(self, n: int, generator: np.random.Generator) -> Cohort:
        return self.draw(n, [generator])

    def check(self, n: int) -> None:
        """The generator has already been tried."""

    def facts(self, n: int) -> dict[str, float]:
        return {}


def _two_arms(columns: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    name = "treated" if "treated" in columns else "a"
    if name not in columns:
        return {}
    if not (np.isin(columns[name], (0, 1)).all() or np.isin(columns[name], (-1, 1)).all()):
        raise InputError(f"A generator's `{name}` must be 0 and 1, or −1 and 1. For more arms, name the column `arm`.")
    treated = 1.0 * (columns[name] > 0)
    return {"a": 2 * treated - 1, "treated": treated}
