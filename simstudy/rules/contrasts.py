"""What a fitted rule keeps: a score that is positive where the second arm is better.

These hold only plain numbers, so that they can be saved as JSON.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from simstudy.rules.additive_terms import TermBasis
from simstudy.survival.links import LINKS

_BLOCK_ROWS = 4096

Vector = list[float]


@dataclass(frozen=True)
class LinearContrast:
    intercept: float
    coef: Vector
    kind: Literal["linear"] = "linear"

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return self.intercept + X @ np.array(self.coef)


@dataclass(frozen=True)
class ArmModel:
    """One survival model under one arm: P(T ≤ t) = F(terms·coef + (1, modifiers)·curves(t)), on a grid of times."""

    link: Literal["hazards", "odds", "normal"]
    arm: int
    weight: float
    coef: Vector
    curves: list[Vector]


@dataclass(frozen=True)
class ModelAverage:
    """A weighted average of survival models. `modifiers` are the terms whose effect may change over time."""

    models: list[ArmModel]
    modifiers: list[int]
    widths: Vector  # of the grid's cells, on the scale of g

    def mean(self, terms: np.ndarray, arm: int) -> np.ndarray:
        """E g(min(T, τ)) − g(τ) for each row, if it got this arm."""
        mean = np.zeros(len(terms))
        for model in self.models:
            if model.arm == arm:
                curves = np.array(model.curves)
                z = (terms @ model.coef)[:, None] + curves[0] + terms[:, self.modifiers] @ curves[1:]
                mean -= model.weight * LINKS[model.link].cdf(z) @ self.widths
        return mean


@dataclass(frozen=True)
class AdditiveContrast:
    """The difference between the arms' means under the models, plus a correction that is linear in the terms."""

    columns: list[int]
    basis: TermBasis
    average: ModelAverage
    correction: LinearContrast
    orientation: int  # −1 if the models' arm +1 is the first label
    kind: Literal["additive"] = "additive"

    def __call__(self, X: np.ndarray) -> np.ndarray:
        blocks = np.array_split(X[:, self.columns], 1 + len(X) // _BLOCK_ROWS)
        return self.orientation * np.concatenate([self._gain(self.basis.matrix(block)) for block in blocks])

    def _gain(self, terms: np.ndarray) -> np.ndarray:
        return self.average.mean(terms, 1) - self.average.mean(terms, -1) + self.correction(terms)
