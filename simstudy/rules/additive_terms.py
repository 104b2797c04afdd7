"""The candidate terms of `AutoRule`: simple shapes in one or two covariates."""

from enum import IntEnum
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from simstudy.survival.covariates import standardise

_STEP_QUANTILES = (0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85)
_CORNER_QUANTILES = (0.3, 0.4, 0.5, 0.6, 0.7)
_HALF_WAVES = (3, 4)


class Shape(IntEnum):
    LINE = 0
    CURVE = 1  # a parabola
    WAVE = 2  # a cosine of the rank
    STEP = 3
    PRODUCT = 4  # of two lines
    CORNER = 5  # a subgroup cut on two covariates
    SCORE = 6  # a combination of other terms
    FAINT = 7  # a line again, for many small effects


class Term(NamedTuple):
    shape: Shape
    first: int
    second: int = 0  # the other covariate of a product or corner
    detail: tuple[float, ...] = ()  # a wave's frequency, a step's cut, or each side and cut of a corner


class AdditiveTerms:
    """Each term has mean 0 and variance 1 on the training rows, and is flat beyond their range."""

    def __init__(self, X: np.ndarray) -> None:
        self._maps = [_maps(x) for x in X.T]
        self.lines, self._ranks = self._mapped(X)
        self.terms: list[Term] = []
        self._fits: list[tuple[float, float, float]] = []  # each term's mean, slope on its line, and spread
        for covariate in range(X.shape[1]):
            self._add_shapes(covariate)

    @property
    def simple(self) -> np.ndarray:
        """Which terms are lines or curves."""
        return np.array([term.shape in (Shape.LINE, Shape.CURVE) for term in self.terms], bool)

    def lines_of(self, covariates: np.ndarray) -> list[int]:
        return [
            j for j, term in enumerate(self.terms) if term.shape == Shape.LINE and term.first in covariates
        ]

    def _add_shapes(self, covariate: int) -> None:
        line = self.lines[:, covariate]
        levels = len(np.unique(line))
        cuts = np.unique(np.quantile(line, _STEP_QUANTILES, method="lower"))
        for term in (
            Term(Shape.LINE, covariate),
            Term(Shape.CURVE, covariate),
            *(Term(Shape.WAVE, covariate, detail=(frequency,)) for frequency in _HALF_WAVES if levels > 10),
            *(Term(Shape.STEP, covariate, detail=(cut + 1e-9,)) for cut in cuts if levels > 2),
        ):
            self._add(term)

    def add_products(self, residuals: np.ndarray, a: np.ndarray, leading: np.ndarray, extra: int) -> None:
        """The products among the leading covariates, and the `extra` pairs that best match the residuals."""
        scores = np.maximum(*(np.abs((self.lines.T * r) @ self.lines) for r in (residuals, residuals * a)))
        first, second = np.triu_indices(len(scores), 1)
        best = np.argsort(-scores[first, second].round(6), kind="stable")[:extra]
        for pair in sorted({*combinations(sorted(leading), 2), *zip(first[best], second[best])}):
            self._add(Term(Shape.PRODUCT, int(pair[0]), int(pair[1])))

    def add_corners(self, residuals: np.ndarray, leading: np.ndarray, count: int) -> None:
        """The subgroups, each cut on two leading covariates, in which the residuals stand out most."""
        halves = [
            (int(j), side, cut + 1e-9)
            for j in sorted(leading)
            for cut in np.unique(np.quantile(self.lines[:, j], _CORNER_QUANTILES, method="lower"))
            for side in (-1, 1)
        ]
        inside = np.array([side * (self.lines[:, j] - cut) > 0 for j, side, cut in halves], float)
        inside = inside.reshape(len(halves), len(residuals))
        sizes, totals = inside @ inside.T, (inside * (residuals - residuals.mean())) @ inside.T
        scores = totals**2 / (sizes * (1 - sizes / len(residuals)) + 1)
        pairs = [(i, k) for i, k in combinations(range(len(halves)), 2) if halves[i][0] != halves[k][0]]
        for i, k in sorted(pairs, key=lambda pair: -round(scores[pair], 6))[:count]:
            self._add(Term(Shape.CORNER, halves[i][0], halves[k][0], (*halves[i][1:], *halves[k][1:])))

    def add_faint_lines(self) -> None:
        for j in range(self.lines.shape[1]):
            self._add(Term(Shape.FAINT, j))

    def keep(self, chosen: np.ndarray) -> None:
        self.terms, self._fits = list(compress(self.terms, chosen)), list(compress(self._fits, chosen))

    def matrix(self) -> np.ndarray:
        """Every term, for the training rows."""
        columns = [self._column(index, self.lines, self._ranks) for index in range(len(self.terms))]
        return np.reshape(columns, (len(columns), len(self.lines))).T

    def combine(self, X: np.ndarray, coef: np.ndarray) -> np.ndarray:
        """The terms of new rows times `coef`, one term at a time so that memory stays small."""
        lines, ranks = self._mapped(X)
        total = np.zeros((coef.shape[1], len(X)))
        for index, row in enumerate(coef):
            total += row[:, None] * self._column(index, lines, ranks)
        return total

    def _column(self, index: int, lines: np.ndarray, ranks: np.ndarray) -> np.ndarray:
        term, (mean, slope, spread) = self.terms[index], self._fits[index]
        return (_raw(term, lines, ranks) - mean - slope * lines[:, term.first]) / spread

    def _mapped(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lines, ranks = np.empty(X.shape, order="F"), np.empty(X.shape, order="F")
        for j, (knots, scores, shares) in enumerate(self._maps):
            lines[:, j], ranks[:, j] = np.interp(X[:, j], knots, scores), np.interp(X[:, j], knots, shares)
        return lines, ranks

    def _add(self, term: Term) -> None:
        raw, line = _raw(term, self.lines, self._ranks), self.lines[:, term.first]
        slope = raw @ line / len(raw) if term.shape in (Shape.CURVE, Shape.WAVE) else 0.0
        if (spread := float(np.std(raw - slope * line))) > 1e-6:
            self.terms.append(term)
            self._fits.append((raw.mean(), slope, spread))


def screen(X: np.ndarray, residuals: np.ndarray, a: np.ndarray, most: int) -> np.ndarray:
    """The columns whose line or square, alone or with treatment, best matches the residuals."""
    lines = standardise(X)[0]
    signals = [np.abs(r @ Z) for Z in (lines, standardise(lines**2)[0]) for r in (residuals, residuals * a)]
    return np.sort(np.argsort(-np.max(signals, axis=0), kind="stable")[:most])


def _raw(term: Term, lines: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    line = lines[:, term.first]
    if term.shape == Shape.PRODUCT:
        return line * lines[:, term.second]
    if term.shape == Shape.CORNER:
        side, cut, other_side, other_cut = term.detail
        return 1.0 * ((side * (line - cut) > 0) & (other_side * (lines[:, term.second] - other_cut) > 0))
    if term.shape == Shape.WAVE:
        return np.cos(np.pi * term.detail[0] * ranks[:, term.first])
    if term.shape == Shape.STEP:
        return 1.0 * (line > term.detail[0])
    return line**2 if term.shape == Shape.CURVE else line


def _maps(x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Knots, with their standard scores and ranks. The extreme 1% is trimmed, and a skewed covariate is ranked."""
    knots = np.unique(x)
    if len(knots) > 20:
        knots = np.unique(np.quantile(x, np.linspace(0.005, 0.995, 21)))
    ordered = np.sort(x)
    ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / (
        2 * len(x)
    )
    scores = ranks if abs(np.mean((x - x.mean()) ** 3)) > x.std() ** 3 else knots
    mapped = np.interp(x, knots, scores)
    return knots, (scores - mapped.mean()) / mapped.std() if len(knots) > 1 else np.zeros(1), ranks
