"""The candidate terms of `AutoRule`: simple shapes in one or two covariates."""

from enum import IntEnum
from itertools import combinations, compress
from typing import NamedTuple

import numpy as np

from simstudy.survival.covariates import standardise

_STEP_QUANTILES = (0.15, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85)
_CORNER_QUANTILES = (0.3, 0.4, 0.5, 0.6, 0.7)
_HALF_WAVES = (3, 4)
_KNOTS = 20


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
    """A shape, less its `mean` and its `slope` on the first covariate's line, over its `spread`."""

    shape: Shape
    first: int
    second: int = 0  # the other covariate of a product or corner
    detail: tuple[float, ...] = ()  # a wave's frequency, a step's cut, or each side and cut of a corner
    mean: float = 0.0
    slope: float = 0.0
    spread: float = 1.0


class Scale(NamedTuple):
    """A covariate's standard scores and ranks at its knots, between which both are interpolated."""

    knots: list[float]
    scores: list[float]
    ranks: list[float]


class TermBasis(NamedTuple):
    """All that is needed to evaluate the terms for any rows."""

    scales: list[Scale]
    terms: list[Term]

    def matrix(self, X: np.ndarray) -> np.ndarray:
        return _matrix(self.terms, *_mapped(self.scales, X))


class AdditiveTerms:
    """Each term has mean 0 and variance 1 on the training rows, and is flat beyond their range."""

    def __init__(self, X: np.ndarray) -> None:
        self._scales = [_scale(x) for x in X.T]
        self.lines, self._ranks = _mapped(self._scales, X)
        self.terms: list[Term] = []
        for covariate in range(X.shape[1]):
            self._add_shapes(covariate)

    @property
    def basis(self) -> TermBasis:
        return TermBasis(self._scales, self.terms)

    @property
    def simple(self) -> np.ndarray:
        """Which terms are lines or curves."""
        return np.array([term.shape in (Shape.LINE, Shape.CURVE) for term in self.terms], bool)

    def lines_of(self, covariates: np.ndarray) -> list[int]:
        return [j for j, term in enumerate(self.terms) if term.shape == Shape.LINE and term.first in covariates]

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
        self.terms = list(compress(self.terms, chosen))

    def matrix(self) -> np.ndarray:
        """Every term, for the training rows."""
        return _matrix(self.terms, self.lines, self._ranks)

    def _add(self, term: Term) -> None:
        raw = _raw(term, self.lines, self._ranks)
        line = self.lines[:, term.first]
        slope = float(raw @ line) / len(raw) if term.shape in (Shape.CURVE, Shape.WAVE) else 0.0
        spread = float(np.std(raw - slope * line))
        if spread > 1e-6:
            self.terms.append(term._replace(mean=float(raw.mean()), slope=slope, spread=spread))


def _matrix(terms: list[Term], lines: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    matrix = np.empty((len(lines), len(terms)), order="F")
    for j, term in enumerate(terms):
        matrix[:, j] = (_raw(term, lines, ranks) - term.mean - term.slope * lines[:, term.first]) / term.spread
    return matrix


def _mapped(scales: list[Scale], X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each covariate as a standard score, and as a rank."""
    lines = np.empty(X.shape, order="F")
    ranks = np.empty(X.shape, order="F")
    for j, scale in enumerate(scales):
        lines[:, j] = np.interp(X[:, j], scale.knots, scale.scores)
        ranks[:, j] = np.interp(X[:, j], scale.knots, scale.ranks)
    return lines, ranks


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


def _scale(x: np.ndarray) -> Scale:
    """The extreme 1% is trimmed, and a skewed covariate is ranked."""
    knots = np.unique(x)
    if len(knots) > _KNOTS:
        knots = np.unique(np.quantile(x, np.linspace(0.005, 0.995, _KNOTS + 1)))
    ordered = np.sort(x)
    ranks = (np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")) / (2 * len(x))
    skewed = abs(np.mean((x - x.mean()) ** 3)) > x.std() ** 3
    scores = ranks if skewed else knots - knots[0]
    mapped = np.interp(x, knots, scores)
    scores = (scores - mapped.mean()) / mapped.std() if len(knots) > 1 else np.zeros(1)
    return Scale(knots.tolist(), scores.tolist(), ranks.tolist())
