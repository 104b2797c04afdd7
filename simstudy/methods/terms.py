"""A model's terms as a function of covariates and arms."""

from functools import lru_cache
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.scenarios.expressions import Values
from simstudy.scenarios.scenario import Scenario


class Terms:
    def __init__(self, scenario: Scenario, basis: Any) -> None:
        self.scenario, self.expressions = scenario, scenario.terms(basis)
        self.names = [expression.text for expression in self.expressions]
        if texts := [name for name in self.names if name in scenario.covariates.levels]:
            raise InputError(
                f"The term '{texts[0]}' is categorical. Write indicators, as in ({texts[0]} == level)."
            )
        self._recent: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def tailored_by(self, covariates: "Terms") -> "Terms":
        """Without the terms in which the arm meets any covariate but these."""
        allowed = {"a", "treated", *self.scenario.parameters}.union(
            *(term.names for term in covariates.expressions)
        )
        kept = [
            term.text
            for term in self.expressions
            if term.names <= allowed or not term.names & {"a", "treated"}
        ]
        return terms_of(self.scenario, kept)

    def evaluate(self, columns: Values, a: np.ndarray | None = None) -> np.ndarray:
        values = self.scenario.values(columns, a)
        matrix = np.empty((len(self.expressions), len(next(iter(columns.values())))))
        for row, expression in zip(matrix, self.expressions):
            row[:] = expression(values)
        return matrix.T.copy()

    def __call__(self, X: np.ndarray, a: np.ndarray) -> np.ndarray:
        """As a rule's basis. Matrices are kept, since every replicate asks for those of the same test set."""
        for index, (earlier_X, earlier_a, matrix) in enumerate(self._recent):
            if (earlier_X is X or np.array_equal(earlier_X, X)) and np.array_equal(earlier_a, a):
                self._recent.insert(0, self._recent.pop(index))
                return matrix
        matrix = self.evaluate(self.scenario.covariates.decode(X), a)
        self._recent = [(X.copy() if X.flags.writeable else X, a.copy(), matrix), *self._recent[:3]]
        return matrix


def default_terms(scenario: Scenario) -> list[str]:
    """The names of the numeric covariates, and `treated` if there is a treatment."""
    covariates = scenario.covariates
    encoded = covariates.encode(dict.fromkeys(covariates.names, 0))
    return [*encoded, *(["treated"] if scenario.has_treatment else [])]


def terms_of(scenario: Scenario, basis: Any) -> Terms:
    return _terms(scenario, tuple(basis) if isinstance(basis, list) else basis)


_terms = lru_cache(16)(Terms)
