"""Q-learning with inverse censoring weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import lapack, lstsq

from simstudy.compiled import kernel
from simstudy.rules.contrasts import LinearContrast
from simstudy.rules.rule import TreatmentRule, positive_grid
from simstudy.rules.trial import Trial, assign_folds, interaction_basis
from simstudy.survival.covariates import standardise
from simstudy.survival.pseudo_outcomes import PseudoOutcomes

PENALTIES = tuple(np.logspace(-4, 2, 13).tolist())


class QLearningRule(TreatmentRule):
    """Regresses g(Y) on (1, X, A, XA) with weights Δ/G(Y−), and chooses the arm with the higher fit.

    Without `ridge` the fit is least squares, of minimum norm if underdetermined. With it, λ‖θ‖² penalises
    the standardised columns, and λ/n is chosen among `penalties` by cross-validated weighted squared error.

    Parameters
    ----------
    horizon : float, optional
        By default, the last time to which a fifth of each arm would still be followed.
    ridge : bool
    penalties : list of float
    scale : "log" or "identity"
        The function g.
    floor : float
        The least value of G.
    baseline : bool
        Subtract the weighted mean of g, so that the unit of time cannot matter.
    standardise : bool
        Standardise the covariates before multiplying them by the arm, so that their origins and units cannot
        matter. Zhao et al. use them as they stand.
    folds, random_state : int
        For cross-validation.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("cox_aft").sample(400)
    >>> X, y = data[["x1", "x2", "x3"]], simstudy.survival_target(data["time"], data["event"])
    >>> rule = QLearningRule(ridge=True).fit(X, y, treatment=data["a"], propensity=0.5)
    >>> sorted(set(rule.predict(X).tolist()))
    [-1, 1]
    """

    def __init__(
        self,
        horizon: float | None = None,
        ridge: bool = False,
        penalties: Sequence[float] = PENALTIES,
        scale: str = "log",
        floor: float = 0.05,
        baseline: bool = True,
        folds: int = 5,
        random_state: int = 0,
        standardise: bool = True,
    ) -> None:
        self.horizon = horizon
        self.ridge = ridge
        self.penalties = penalties
        self.scale = scale
        self.floor = floor
        self.baseline = baseline
        self.folds = folds
        self.random_state = random_state
        self.standardise = standardise

    def check_settings(self) -> None:
        super().check_settings()
        positive_grid(self.penalties, "penalties")
        PseudoOutcomes(floor=self.floor).check_settings()

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> LinearContrast:
        censoring = trial.design(censoring_basis, "censoring_basis")
        outcomes = PseudoOutcomes(self.horizon_, self.scale, self.floor).fit(trial.y, None, censoring)
        weights = outcomes.weights(trial.y, censoring)
        self.flags_, self.diagnostics_ = outcomes.flags_, weights.diagnostics()
        w = weights.values / weights.values.mean()
        g = outcomes.outcome(trial.y)
        g = g - np.average(g, weights=w) * self.baseline
        design = interaction_basis(trial.standardised[0] if self.standardise else trial.X, trial.a)
        seen = w > 0

        if self.ridge:
            Z, _, spread = standardise(design)
            folds = assign_folds(len(w), self.folds, self.random_state)
            theta = self._tuned_ridge(np.column_stack([np.ones(len(w)), Z]), g, w, folds)[1:] / spread
        else:
            root = np.sqrt(w[seen])
            rows = np.column_stack([root, design[seen] * root[:, None]])
            theta = lstsq(rows, g[seen] * root, cond=1e-12, lapack_driver="gelsy", check_finite=False)[0][1:]
            if len(rows) < rows.shape[1]:
                self.flags_ += ("more terms than observed rows",)
        with_treatment = 2 * theta[trial.X.shape[1] :]
        if self.standardise:
            return LinearContrast(*trial.in_original_units(with_treatment[0], with_treatment[1:]))
        return LinearContrast(with_treatment[0], with_treatment[1:].tolist())

    def _tuned_ridge(self, Z: np.ndarray, g: np.ndarray, w: np.ndarray, folds: np.ndarray) -> np.ndarray:
        grid = positive_grid(self.penalties, "penalties")
        rows = np.column_stack([Z, g]) * np.sqrt(w)[:, None]
        parts = [rows[(folds == fold) & (w > 0)] for fold in range(self.folds)]
        moments = [part.T @ part for part in parts]
        total, errors = np.sum(moments, axis=0), np.zeros(len(grid))
        for fold, (part, moment) in enumerate(zip(parts, moments)):
            theta = _ridge_path(total - moment, grid * np.count_nonzero(folds != fold))
            errors += ((part[:, :-1] @ theta.T - part[:, -1:]) ** 2).sum(axis=0)
        self.penalty_ = grid[errors.argmin()]
        return _ridge_path(total, np.array([self.penalty_ * len(w)]))[0]


def _ridge_path(moments: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Ridge solutions, one a row, from the moments of (1, Z, g), with a free intercept.

    The centred moments are made tridiagonal once, after which each penalty costs a single pass.
    """
    means = moments[0, 1:] / (moments[0, 0] or 1)  # a training fold may have no observed row
    centred = moments[1:, 1:] - np.outer(means, moments[0, 1:])
    # With g first, the reflections also turn Z'g into a multiple of the first axis.
    factors, diagonal, beside, scales, _ = lapack.dsytrd(centred[::-1, ::-1], lower=1)
    rotated = _tridiagonal_path(diagonal[1:], beside, penalties)
    slopes = lapack.dormqr("L", "N", factors[1:, :-1], scales, rotated.T, len(penalties))[0][::-1].T
    return np.column_stack([means[-1] - slopes @ means[:-1], slopes])


@kernel
def _tridiagonal_path(diagonal: np.ndarray, beside: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Solves (T + λ)x = beside[0]·e₁ for each λ, where T has this diagonal and beside[1:] next to it."""
    x = np.empty((len(penalties), len(diagonal)))
    for index, penalty in enumerate(penalties):
        ratio = 0.0
        for j in range(len(diagonal) - 1, -1, -1):  # eliminate upward, leaving x_j / x_{j−1}
            below = beside[j + 1] * ratio if j + 1 < len(diagonal) else 0.0
            ratio = x[index, j] = -beside[j] / (diagonal[j] + penalty + below)
        x[index] = -np.cumprod(x[index])
    return x
