"""The rule that we recommend for a real trial."""

from typing import Any

import numpy as np
from scipy.special import logit, softmax

from simstudy.errors import InputError
from simstudy.rules import spike_slab
from simstudy.rules.additive_terms import AdditiveTerms, Shape, Term, screen
from simstudy.rules.auto_prior import UNINFORMED_FAVOUR, correction_prior
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.sparse_survival import SparseSurvival
from simstudy.rules.transformation import LINKS
from simstudy.rules.trial import Trial
from simstudy.survival.pseudo_outcomes import PseudoOutcomes

MAX_ROWS = 100_000
MOST_COVARIATES = 50  # beyond this, those with the strongest marginal signal are kept
_FEWEST_EVENTS = 20  # of survival, to go unflagged; of censoring, to be modelled


class AutoRule(TreatmentRule):
    """Chooses the arm with the higher posterior mean of g(min(T, horizon)) under sparse survival models.

    1. Each covariate offers a line, a curve, waves and steps, as main effects and with treatment. Pilot fits
       of censoring and survival prune these, and add products and subgroups of the leading covariates.
    2. Proportional hazards, proportional odds and normal transformation models are fitted with a
       spike-and-slab prior, and averaged by their fit. The effect of treatment may change over time.
    3. A sparse regression of the doubly robust residuals corrects what the models missed.

    `decision_function` is the estimated gain in g from the second arm. Working-model bases are not used.
    """

    def __init__(self, horizon: float | None = None, scale: str = "log", random_state: int = 0) -> None:
        self.horizon = horizon
        self.scale = scale
        self.random_state = random_state

    def check_rows(self, rows: int) -> None:
        if rows > MAX_ROWS:
            raise InputError(f"AutoRule takes at most {MAX_ROWS:,} rows, not {rows:,}. Use a linear rule.")

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> None:
        rng, a = np.random.default_rng(self.random_state), trial.a
        time = np.minimum(trial.y["time"], self.horizon_)
        event, lost = (status & (time < self.horizon_) for status in (trial.y["event"], ~trial.y["event"]))
        propensity = trial.treatment_chance()
        adjust = logit(propensity) - logit(propensity).mean()
        unused = max(self.n_features_in_ - MOST_COVARIATES, 0)
        survival = SparseSurvival(time, event, a, adjust, unused, rng)
        censoring = (
            SparseSurvival(time, lost, a, adjust, unused, rng) if lost.sum() >= _FEWEST_EVENTS else None
        )
        self.clock_ = survival.clock
        self.columns_ = screen(trial.X, survival.residuals(LINKS["odds"]), a, MOST_COVARIATES)
        self.terms_ = AdditiveTerms(trial.X[:, self.columns_])
        favour, selection, censoring_eta, leading = self._pilots(survival, censoring, a)

        # Where censoring differs between arms, a missed effect would pass for one of treatment. So the
        # censoring model's treatment contrast is offered as one more term.
        F = self.terms_.matrix()
        selection = np.pad(selection, (0, F.shape[1] - len(selection)))
        mixing = np.column_stack([np.eye(F.shape[1]), selection / max((F @ selection).std(), 0.3)])
        offered = np.column_stack([F, F @ mixing[:, -1]]), [*self.terms_.terms, Term(Shape.SCORE, 0)]
        modifying = self.terms_.lines_of(leading[:3])
        self.fits_ = [
            survival.fit(link, *offered, favour, (50, 150, 800), modifying) for link in LINKS.values()
        ]
        self.weights_ = softmax([fit.score for fit in self.fits_])
        etas = [mixing @ (fit.main + arm * fit.interaction) for fit in self.fits_ for arm in (-1, 1)]
        coef = np.column_stack([*etas, mixing[:, modifying]])

        minus, plus = self._arm_means((F @ coef).T)
        residuals = self._robust_residuals(trial, plus * (a > 0) + minus * (a < 0), censoring_eta)
        simple = self.terms_.simple
        correction = _correction(F[:, simple], (a > 0) - propensity, residuals, unused, rng)
        self.intercept_, self.coef_ = correction[0], np.column_stack([coef, np.zeros(len(coef))])
        self.coef_[simple, -1] = correction[1:]
        self.flags_ = ("few events",) * int(event.sum() < _FEWEST_EVENTS)

    def _pilots(
        self, survival: SparseSurvival, censoring: SparseSurvival | None, a: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Settle the terms. Returns censoring's switches, contrast and predictor, and the leading covariates."""
        terms, F, covariates = self.terms_, self.terms_.matrix(), len(self.columns_)
        favour, selection, eta = np.full(3 * covariates, UNINFORMED_FAVOUR), np.zeros(F.shape[1]), 0 * a
        if censoring:
            fit = censoring.fit(LINKS["hazards"], F, terms.terms, favour, (30, 60, 250))
            favour, selection, eta = (
                fit.switched_on,
                fit.interaction,
                F @ fit.main + a * (F @ fit.interaction),
            )
        pilot = survival.fit(LINKS["odds"], F, terms.terms, favour, (50, 250))
        kept = terms.simple | (pilot.inclusion > 0.004) | (np.abs(selection) > 0.005)
        leading = np.argsort(-pilot.switched_on[:covariates], kind="stable")
        terms.keep(kept)
        terms.add_products(pilot.residuals, a, leading[:5], extra=10)
        # A subgroup competes with the pilot's interactions, so those go back into its residuals.
        contrast = a * pilot.residuals + survival.event.mean() / 2 * (F @ pilot.interaction)
        terms.add_corners(contrast, leading[:4], count=12)
        if not survival.unused:  # after screening, chance alone would look like many faint effects
            terms.add_faint_lines()
        return favour, selection[kept], eta, leading

    def _robust_residuals(self, trial: Trial, fitted: np.ndarray, censoring_eta: np.ndarray) -> np.ndarray:
        bases = (
            np.column_stack([fitted, trial.a, trial.a * fitted]),
            np.column_stack([trial.a, censoring_eta]),
        )
        outcomes = PseudoOutcomes(self.horizon_, self.scale, floor=0.1, ridge=1.0).fit(trial.y, *bases)
        self.diagnostics_ = outcomes.weights(trial.y, bases[1]).diagnostics()
        return outcomes.transform(trial.y, *bases) - fitted

    def _arm_means(self, combined: np.ndarray) -> np.ndarray:
        """The model-averaged mean under each arm, given η for each model and arm in turn, and the modifiers."""
        etas, modifiers = np.split(combined, [2 * len(self.fits_)])
        means = np.zeros((2, etas.shape[1]))
        for weight, fit, pair in zip(self.weights_, self.fits_, np.split(etas, len(self.fits_))):
            for k, arm in enumerate((-1, 1)):
                means[k] += weight * fit.means(
                    self.clock_, pair[k], modifiers.T, arm, self.horizon_, self.scale
                )
        return means

    def _decide(self, X: np.ndarray) -> np.ndarray:
        combined = self.terms_.combine(X[:, self.columns_], self.coef_)
        minus, plus = self._arm_means(combined[:-1])
        return plus - minus + self.intercept_ + combined[-1]


def _correction(
    F: np.ndarray, surprise: np.ndarray, residuals: np.ndarray, unused: int, rng: np.random.Generator
) -> np.ndarray:
    """The coefficients of (1, F) in the contrast that the residuals still show, where surprise = A − P(A | X)."""
    Z, spread = np.column_stack([np.ones(len(F)), F]) * surprise[:, None], residuals.std() or 1.0
    r = (residuals - residuals.mean()) / spread
    # Residuals are larger where censoring is heavy, and a column that leans on such rows is trusted less.
    trust = np.sqrt((Z**2).sum(axis=0) / ((Z**2).T @ np.column_stack([r**2, np.ones(len(r))])).max(axis=1))
    G, b = Z.T @ Z * np.outer(trust, trust), r @ Z * trust**2
    return (
        spread
        * spike_slab.sample(G, b, correction_prior(F.shape[1], unused), np.zeros(len(b)), 300, rng).mean
    )
