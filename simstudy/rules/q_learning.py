"""Q-learning with inverse censoring weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import lstsq

from simstudy.rules.contrasts import LinearContrast
from simstudy.rules.outcomes import inverse_weighted
from simstudy.rules.ridge import tuned_ridge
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
        weighted = inverse_weighted(trial, censoring, self.horizon_, self.scale, self.floor)
        self.flags_ = weighted.flags
        self.diagnostics_ = dict(weighted.diagnostics)
        w = weighted.weights / weighted.diagnostics["weight_mean"]
        g = weighted.outcome - weighted.mean * self.baseline
        design = interaction_basis(trial.standardised[0] if self.standardise else trial.X, trial.a)

        if self.ridge:
            Z, _, spread = standardise(design)
            folds = assign_folds(len(w), self.folds, self.random_state)
            slopes, self.penalty_ = tuned_ridge(Z, g, w, folds, positive_grid(self.penalties, "penalties"))
            theta = slopes / spread
        else:
            seen = w > 0
            root = np.sqrt(w[seen])
            rows = np.column_stack([root, design[seen] * root[:, None]])
            theta = lstsq(rows, g[seen] * root, cond=1e-12, lapack_driver="gelsy", check_finite=False)[0][1:]
            if len(rows) < rows.shape[1]:
                self.flags_ += ("more terms than observed rows",)
        with_treatment = 2 * theta[trial.X.shape[1] :]
        if self.standardise:
            return LinearContrast(*trial.in_original_units(with_treatment[0], with_treatment[1:]))
        return LinearContrast(with_treatment[0], with_treatment[1:].tolist())
