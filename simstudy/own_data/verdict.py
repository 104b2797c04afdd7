"""Whether the data show that tailoring treatment helps, and what to do if they do not."""

import math
from dataclasses import dataclass

from simstudy.own_data.cross_fitting import Estimate


@dataclass(frozen=True)
class Verdict:
    gain: dict[str, Estimate]  # of the learnt rule, over giving everyone each arm
    best_arm: str  # the one with the higher estimated value
    arm_difference: Estimate  # its value less that of the other
    scale: str

    @property
    def tailoring_helps(self) -> bool:
        return all(gain.lower > 0 for gain in self.gain.values())

    @property
    def best_arm_is_clear(self) -> bool:
        return self.arm_difference.lower > 0

    def __str__(self) -> str:
        outcome = "mean event-free time" if self.scale == "identity" else "mean log event-free time"
        if self.tailoring_helps:
            return (
                f"Tailoring helps. The rule adds {_in_words(self.gain[self.best_arm])} to the {outcome}, against "
                f"giving everyone {self.best_arm}, the better single arm."
            )
        (other,) = set(self.gain) - {self.best_arm}
        comparison = f"adds {_in_words(self.arm_difference)} to the {outcome}, against {other}"
        if self.best_arm_is_clear:
            choice = f"That choice is clear: it {comparison}."
        else:
            choice = f"That choice is uncertain, and {other} may be as good or better: {self.best_arm} {comparison}."
        return f"These data do not show that tailoring helps. Recommended for everyone: {self.best_arm}. {choice}"


def decimals(estimate: Estimate) -> int:
    """Enough to show the interval's width to three digits."""
    width = estimate.upper - estimate.lower
    return max(0, 2 - math.floor(math.log10(width))) if width > 0 else 3


def _in_words(estimate: Estimate) -> str:
    value, lower, upper = (f"{x:.{decimals(estimate)}f}" for x in estimate)
    return f"{value} (95% interval {lower} to {upper})"
