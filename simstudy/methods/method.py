"""What the engine asks of a method."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from simstudy.estimands.estimand import Estimands, declared
from simstudy.fits.kinds import Outputs
from simstudy.methods.sample import Sample
from simstudy.scenarios.cohort import Cohort
from simstudy.scenarios.scenario import Scenario

if TYPE_CHECKING:
    from simstudy.inference.findings import Findings


class Method:
    """Made for one cell, from what its `_target_` names and the settings for that.

    An adapter takes its `OPTIONS` as further keywords. `outputs` is None if only running it can tell.
    """

    OPTIONS: ClassVar[tuple[str, ...]] = ()
    outputs: Outputs | None = None
    note = ""  # what a reader of its results should know

    def __init__(self, target: Any, settings: dict[str, Any], scenario: Scenario, n: int) -> None:
        self.target = target
        self.settings = settings
        self.scenario = scenario
        self.n = n

    def estimands(self) -> Estimands:
        """The truth for each result that has one."""
        return declared(self.scenario)

    def scales(self) -> dict[str, str]:
        """What some results are measured in."""
        return {}


class SampleMethod(Method, ABC):
    """Works on one sample at a time."""

    @cached_property
    def is_built_in(self) -> bool:
        """Whether it is one of simstudy's estimators, which neither read nor change the process's state."""
        kind = self.target if isinstance(self.target, type) else type(self.target)
        return kind.__module__.startswith("simstudy.") and not any(map(callable, self.settings.values()))

    @abstractmethod
    def __call__(self, sample: Sample) -> Any:
        """Named numbers and curves."""


class BlockMethod(Method, ABC):
    """Works on a block of replicates at once."""

    @abstractmethod
    def __call__(self, cohort: Cohort) -> "Findings": ...
