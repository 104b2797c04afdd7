"""What a test or an estimate gives for each trial of a block, and why it may give nothing."""

from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from simstudy.errors import InputError, check_choice

ALTERNATIVES = ("two_sided", "benefit")


@dataclass(frozen=True)
class Findings:
    """`failures` and `flags` map each reason to the trials that it holds for. A failed trial's values mean nothing."""

    values: dict[str, np.ndarray]
    failures: dict[str, np.ndarray] = field(default_factory=dict)
    flags: dict[str, np.ndarray] = field(default_factory=dict)

    def only(self) -> tuple[dict[str, float], tuple[str, ...]]:
        """The values and flags of a block of one trial. A failure is raised."""
        for reason, holds in self.failures.items():
            if holds[0]:
                raise InputError(f"No result: {reason}.")
        flags = tuple(reason for reason, holds in self.flags.items() if holds[0])
        return {name: float(values[0]) for name, values in self.values.items()}, flags


def p_value(z: np.ndarray, alternative: str) -> np.ndarray:
    """A positive z is benefit."""
    check_choice("alternative", alternative, ALTERNATIVES)
    return ndtr(-z) if alternative == "benefit" else 2 * ndtr(-np.abs(z))


def event_flags(events: np.ndarray) -> dict[str, np.ndarray]:
    """From the number of events in each trial and arm."""
    return {"an arm has no events": (events == 0).any(axis=1)}
