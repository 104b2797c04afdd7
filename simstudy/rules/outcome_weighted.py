"""Outcome weighted learning for censored data (Zhao et al. 2015)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simstudy.errors import InputError, check_choice
from simstudy.rules import gaussian_kernel
from simstudy.rules.active_set import MAX_ROWS
from simstudy.rules.contrasts import LinearContrast
from simstudy.rules.outcomes import doubly_robust, inverse_weighted
from simstudy.rules.rule import Contrast, TreatmentRule, positive_grid
from simstudy.rules.trial import Trial, assign_folds
from simstudy.rules.tuning import tuned_svm
from simstudy.survival.pseudo_outcomes import PseudoOutcomes

_LINEAR_COSTS = 2.0 ** np.arange(-6, 5)
_GAUSSIAN_COSTS = 2.0 ** np.arange(-4, 7)


class OutcomeWeightedRule(TreatmentRule):
    """A support vector machine with labels A·sign(R) and weights |R|/π, where R is a pseudo-outcome.

    The cost C is chosen by held-out weighted agreement, with ties going to the smallest.

    Parameters
    ----------
    horizon : float, optional
        By default, the last time to which a fifth of each arm would still be followed.
    kernel : "linear" or "gaussian"
    outcome : "doubly_robust" (DRO) or "inverse_weighted" (ICO)
    baseline : bool
        Subtract the Δ/G-weighted mean from g, so that the unit of time cannot matter.
    scale, floor, sign
        As in `PseudoOutcomes`.
    costs : list of float, optional
        By default 2⁻⁶…2⁴ over the number of covariates (linear), or 2⁻⁴…2⁶ (Gaussian).
    bandwidth : float
        Multiplies the median squared distance between subjects.
    folds, random_state : int
        For cross-validation.
    tolerance : float
        Of libsvm's stopping rule.
    standardise : bool
        Code the larger arm as +1, so that the arms' names cannot change where the solver stops.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("cox_aft").sample(400)
    >>> X, y = data[["x1", "x2", "x3"]], simstudy.survival_target(data["time"], data["event"])
    >>> rule = OutcomeWeightedRule(kernel="gaussian").fit(X, y, treatment=data["a"], propensity=0.5)
    >>> sorted(set(rule.predict(X).tolist()))
    [-1, 1]
    """

    def __init__(
        self,
        horizon: float | None = None,
        kernel: str = "linear",
        outcome: str = "doubly_robust",
        baseline: bool = True,
        scale: str = "log",
        floor: float = 0.05,
        sign: str = "corrected",
        costs: Sequence[float] | None = None,
        bandwidth: float = 1.0,
        folds: int = 5,
        tolerance: float = 1e-3,
        random_state: int = 0,
        standardise: bool = True,
    ) -> None:
        self.horizon = horizon
        self.kernel = kernel
        self.outcome = outcome
        self.baseline = baseline
        self.scale = scale
        self.floor = floor
        self.sign = sign
        self.costs = costs
        self.bandwidth = bandwidth
        self.folds = folds
        self.tolerance = tolerance
        self.random_state = random_state
        self.standardise = standardise

    def check_settings(self) -> None:
        super().check_settings()
        check_choice("kernel", self.kernel, ("linear", "gaussian"))
        check_choice("outcome", self.outcome, ("doubly_robust", "inverse_weighted"))
        PseudoOutcomes(floor=self.floor, sign=self.sign).check_settings()
        positive_grid([self.bandwidth, self.tolerance], "bandwidth and tolerance")
        if self.costs is not None:
            positive_grid(self.costs, "costs")

    def check_rows(self, rows: int) -> None:
        if self.kernel == "gaussian":
            gaussian_kernel.check_rows(rows)
        elif rows > MAX_ROWS:
            raise InputError(f"The linear kernel takes at most {MAX_ROWS:,} rows, not {rows:,}.")

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> Contrast:
        propensity = trial.treatment_chance()
        received = np.where(trial.a > 0, propensity, 1 - propensity)
        signed_weights = trial.a * self._pseudo_outcome(trial, survival_basis, censoring_basis) / received

        Z, centre, spread = trial.standardised
        linear = self.kernel == "linear"
        points, width = (Z, 0.0) if linear else gaussian_kernel.training_kernel(Z, self.bandwidth)
        folds = assign_folds(len(Z), self.folds, self.random_state)
        svm = tuned_svm(points, linear, signed_weights, self._cost_grid(Z.shape[1]), folds, self.tolerance)
        self.cost_ = svm.cost
        self.flags_ += svm.flags
        if linear:
            return LinearContrast(*trial.in_original_units(svm.intercept, svm.dual @ Z))
        sign = trial.orientation
        return gaussian_kernel.KernelContrast(Z, centre, spread, width, sign * svm.dual, sign * svm.intercept)

    def _pseudo_outcome(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> np.ndarray:
        censoring = trial.design(censoring_basis, "censoring_basis")
        settings = (self.horizon_, self.scale, self.floor)
        weighted = inverse_weighted(trial, censoring, *settings)
        self.diagnostics_ = dict(weighted.diagnostics)
        baseline = weighted.mean * self.baseline
        if self.outcome == "inverse_weighted":
            self.flags_ = weighted.flags
            return (weighted.outcome - baseline) * weighted.weights
        survival = trial.design(survival_basis, "survival_basis")
        robust, self.flags_ = doubly_robust(trial, survival, censoring, *settings, self.sign)
        return robust - baseline

    def _cost_grid(self, covariates: int) -> np.ndarray:
        if self.costs is not None:
            return positive_grid(self.costs, "costs")
        return _LINEAR_COSTS / covariates if self.kernel == "linear" else _GAUSSIAN_COSTS
