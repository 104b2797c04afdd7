"""The covariates that methods see, as named columns and as a matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.scenarios.expressions import Values


@dataclass(frozen=True)
class Covariates:
    """A categorical covariate becomes an indicator of each of its `levels` but the first."""

    names: list[str]
    levels: dict[str, list[Any]]

    @property
    def terms(self) -> list[str]:
        return list(self.encode({name: np.empty(0) for name in self.names}))

    def encode(self, columns: Values) -> dict[str, np.ndarray]:
        encoded: dict[str, np.ndarray] = {}
        for name in self.names:
            if name not in self.levels:
                encoded[name] = columns[name]
                continue
            matches = [columns[name] == level for level in self.levels[name]]
            if not np.any(matches, axis=0).all():
                raise InputError(f"'{name}' has a value other than {', '.join(map(str, self.levels[name]))}.")
            encoded |= {f"{name}_{level}": 1.0 * match for level, match in zip(self.levels[name][1:], matches[1:])}
        return encoded

    def matrix(self, columns: Values, rows: int) -> np.ndarray:
        """The encoded columns side by side."""
        encoded = self.encode(columns)
        matrix = np.empty((rows, len(encoded)))
        for j, column in enumerate(encoded.values()):
            matrix[:, j] = column
        return matrix

    def decode(self, X: np.ndarray) -> dict[str, np.ndarray]:
        """The named columns that `matrix` made X from."""
        columns = {}
        start = 0
        for name in self.names:
            if name in self.levels:
                steps = np.arange(1, len(self.levels[name]))
                columns[name] = np.array(self.levels[name])[(X[:, start + steps - 1] @ steps).astype(int)]
                start += len(steps)
            else:
                columns[name] = X[:, start]
                start += 1
        return columns
