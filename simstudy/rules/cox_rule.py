"""The rule that trusts a Cox model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.rules.contrasts import LinearContrast
from simstudy.rules.rule import Contrast, TreatmentRule
from simstudy.rules.trial import Basis, Trial
from simstudy.survival.pseudo_outcomes import survival_model


class CoxRule(TreatmentRule):
    """Chooses the arm with the lower hazard under the survival working model, fitted up to the horizon.

    Its `survival_basis` must be a function of (X, a), since it is evaluated for new rows under both arms.

    Parameters
    ----------
    horizon : float, optional
        By default, the last time to which a fifth of each arm would still be followed.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("cox_aft").sample(400)
    >>> X, y = data[["x1", "x2", "x3"]], simstudy.survival_target(data["time"], data["event"])
    >>> rule = CoxRule().fit(X, y, treatment=data["a"], propensity=0.5)
    >>> sorted(set(rule.predict(X).tolist()))
    [-1, 1]
    """

    decides_by_basis = True

    def __init__(self, horizon: float | None = None) -> None:
        self.horizon = horizon

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> Contrast:
        if survival_basis is not None and not callable(survival_basis):
            raise InputError(
                "CoxRule cannot evaluate a matrix for new rows. Give survival_basis as a function of (X, a)."
            )
        design = trial.design(survival_basis, "survival_basis")
        cox = survival_model(design, trial.y["time"], trial.y["event"], self.horizon_).cox
        self.flags_ = tuple(f"survival model: {flag}" for flag in cox.flags)
        if survival_basis is not None:
            return _BasisContrast(survival_basis, cox.coef)
        with_treatment = -2 * cox.coef[trial.X.shape[1] :]
        return LinearContrast(*trial.in_original_units(with_treatment[0], with_treatment[1:]))


@dataclass(frozen=True)
class _BasisContrast:
    """The log hazard ratio of the first arm to the second."""

    basis: Basis
    coef: np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        ones = np.ones(len(X))
        return self.basis(X, -ones) @ self.coef - self.basis(X, ones) @ self.coef
