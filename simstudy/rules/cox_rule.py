"""The rule that trusts a Cox model."""

from typing import Any

import numpy as np

from simstudy.errors import InputError
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.trial import Trial, interaction_basis
from simstudy.survival.pseudo_outcomes import survival_model


class CoxRule(TreatmentRule):
    """Chooses the arm with the lower hazard under the survival working model, fitted up to the horizon.

    Its `survival_basis` must be a function of (X, a), since it is evaluated for new rows under both arms.
    """

    def __init__(self, horizon: float | None = None) -> None:
        self.horizon = horizon

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> None:
        self.basis_ = interaction_basis if survival_basis is None else survival_basis
        if not callable(self.basis_):
            raise InputError(
                "CoxRule cannot evaluate a matrix for new rows. Give survival_basis as a function of (X, a)."
            )
        design = trial.design(self.basis_, "survival_basis")
        cox = survival_model(design, trial.y["time"], trial.y["event"], self.horizon_).cox
        self.coef_, self.flags_ = cox.coef, tuple(f"survival model: {flag}" for flag in cox.flags)

    def _decide(self, X: np.ndarray) -> np.ndarray:
        ones = np.ones(len(X))
        return self.basis_(X, -ones) @ self.coef_ - self.basis_(X, ones) @ self.coef_
