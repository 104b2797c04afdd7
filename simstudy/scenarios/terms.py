"""A model's terms, as a function of a scenario's covariates and arms."""

from functools import lru_cache
from typing import Any

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.scenarios.design_matrix import Covariates
from simstudy.scenarios.expressions import Values, parse_terms
from simstudy.scenarios.scenario import Scenario

ARM_NAMES = {"a", "treated", "arm"}
_MATRICES_KEPT = 4


class DefaultTerms:
    """The covariates, and `treated` or an indicator of each arm but the first."""

    def __init__(self, scenario: Scenario) -> None:
        names = list(scenario.covariates.names)
        levels = dict(scenario.covariates.levels)
        if scenario.has_two_arms:
            names.append("treated")
        elif scenario.has_treatment:
            names.append("arm")
            levels["arm"] = scenario.arms
        self._columns = Covariates(names, levels)
        self.names = self._columns.terms
        self.inputs = set(names)

    def evaluate(self, columns: Values, rows: int) -> np.ndarray:
        return self._columns.matrix(columns, rows)


class ListedTerms:
    """Terms from their list, or from the name of one of the scenario's `bases`."""

    def __init__(self, scenario: Scenario, basis: Any) -> None:
        if isinstance(basis, str):
            bases = scenario.config.get("bases") or {}
            check_choice(f"basis (of scenario '{scenario.name}')", basis, bases)
            basis = bases[basis]
        if not isinstance(basis, list | tuple) or not basis:
            raise InputError(f"A model's terms are a list, such as [x1, a, a * x1]; got {basis!r}.")
        self._scenario = scenario
        known = [*scenario.parameters, *scenario.covariates.names, *scenario.added_columns]
        known += ["a", "treated"] * scenario.has_two_arms
        levels = scenario.covariates.levels | ({"arm": scenario.arms} if scenario.named_arms else {})
        self.expressions = [term.checked(known, levels) for term in parse_terms(basis)]
        self.names = [expression.text for expression in self.expressions]
        self.inputs = set().union(*(expression.names for expression in self.expressions))
        for name in self.names:
            if name in levels:
                raise InputError(f"The term '{name}' is categorical. Write indicators, as in ({name} == level).")
        self._recent: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def tailored_by(self, covariates: "ListedTerms") -> "ListedTerms":
        """Without the terms in which the arm meets any covariate but these."""
        allowed = {*ARM_NAMES, *self._scenario.parameters, *covariates.inputs}
        kept = [term.text for term in self.expressions if term.names <= allowed or not term.names & ARM_NAMES]
        return listed_terms(self._scenario, kept)

    def evaluate(self, columns: Values, rows: int) -> np.ndarray:
        values = self._scenario.values(columns)
        matrix = np.empty((len(self.expressions), rows))
        for row, expression in zip(matrix, self.expressions):
            row[:] = expression(values)
        return matrix.T.copy()

    def __call__(self, X: np.ndarray, a: np.ndarray) -> np.ndarray:
        """As a rule's basis. Matrices are kept, since every replicate asks for those of the same test set."""
        for index, (earlier_X, earlier_a, matrix) in enumerate(self._recent):
            if (earlier_X is X or np.array_equal(earlier_X, X)) and np.array_equal(earlier_a, a):
                self._recent.insert(0, self._recent.pop(index))
                return matrix
        columns = self._scenario.covariates.decode(X) | {"a": a, "treated": (a + 1) / 2}
        if self._scenario.named_arms:
            columns["arm"] = np.take(self._scenario.arms, a > 0)
        matrix = self.evaluate(columns, len(X))
        self._recent.insert(0, (X.copy() if X.flags.writeable else X, a.copy(), matrix))
        del self._recent[_MATRICES_KEPT:]
        return matrix


Terms = DefaultTerms | ListedTerms


def terms_of(scenario: Scenario, basis: Any = None) -> Terms:
    return _default_terms(scenario) if basis is None else listed_terms(scenario, basis)


def listed_terms(scenario: Scenario, basis: Any) -> ListedTerms:
    return _listed_terms(scenario, tuple(basis) if isinstance(basis, list) else basis)


_default_terms = lru_cache(16)(DefaultTerms)
_listed_terms = lru_cache(16)(ListedTerms)
