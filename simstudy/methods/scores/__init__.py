"""What a survival model can be scored by. Each module of this package is one, under its file's name.

A module has a `SCORE`.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from simstudy.errors import check_choice
from simstudy.fits.kinds import Output, Outputs
from simstudy.methods.scoring import Scoring


@dataclass(frozen=True)
class Score:
    compute: Callable[[Scoring], dict[str, Any]]
    outputs: Callable[[list[str]], Outputs]  # given the model's terms
    predicts: bool = True  # whether it judges predictions, as against reporting the model's estimates

    @classmethod
    def number(cls, name: str, compute: Callable[[Scoring], float]) -> "Score":
        return cls(lambda scoring: {name: compute(scoring)}, lambda terms: {name: Output()})


def named(name: str) -> Score:
    check_choice("measure", name, [module.name for module in pkgutil.iter_modules(__path__)])
    return import_module(f"{__name__}.{name}").SCORE
