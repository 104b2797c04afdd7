"""The rule that we recommend for a real trial."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit, softmax

from simstudy.errors import InputError
from simstudy.rules import spike_slab
from simstudy.rules.additive_terms import AdditiveTerms, Shape, Term, screen
from simstudy.rules.auto_prior import UNINFORMED_FAVOUR, correction_prior
from simstudy.rules.contrasts import AdditiveContrast, ArmModel, LinearContrast, ModelAverage
from simstudy.rules.propensity import PropensityModel
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.sparse_survival import SparseSurvival
from simstudy.rules.trial import Trial
from simstudy.survival.links import LINKS
from simstudy.survival.pseudo_outcomes import PseudoOutcomes
from simstudy.survival.target import truncate

MAX_ROWS = 100_000
MOST_COVARIATES = 50  # beyond this, those with the strongest marginal signal are kept
_FEWEST_EVENTS = 20  # of survival, to go unflagged; of censoring, to be modelled

# Sweeps of the sampler, for each expansion of the likelihood.
_CENSORING_SWEEPS = (30, 60, 250)
_PILOT_SWEEPS = (50, 250)
_FINAL_SWEEPS = (50, 150, 800)
_CORRECTION_SWEEPS = 300

# A wave or step is kept if the pilot includes it this often, or it changes censoring this much between arms.
_LEAST_INCLUSION = 0.004
_LEAST_CENSORING_EFFECT = 0.005
_LEAST_CONTRAST_SPREAD = 0.3

# How many of the leading covariates are used in each way, and how many further terms are offered.
_IN_PRODUCTS = 5
_IN_SUBGROUPS = 4
_CHANGING_OVER_TIME = 3
_EXTRA_PRODUCTS = 10
_SUBGROUPS = 12

_LEAST_BEND_Z = 3  # for a curve or wave to enter the model of who is treated
_WEIGHT_FLOOR = 0.1
_WORKING_RIDGE = 1.0


class _Censoring(NamedTuple):
    """What a model of the censoring times says about the terms."""

    favour: np.ndarray  # the chance that each covariate matters, bends and jumps
    interaction: np.ndarray  # each term's coefficient with treatment
    predictor: np.ndarray  # for each row


class AutoRule(TreatmentRule):
    """Chooses the arm with the higher posterior mean of g(min(T, horizon)) under sparse survival models.

    1. Each covariate offers a line, a curve, waves and steps, as main effects and with treatment. Pilot fits
       of censoring and survival prune these, and add products and subgroups of the leading covariates.
    2. Proportional hazards, proportional odds and normal transformation models are fitted with a
       spike-and-slab prior, and averaged by their fit. The effect of treatment may change over time.
    3. A sparse regression of the doubly robust residuals corrects what the models missed.

    `decision_function` is the estimated gain in g from the second arm. Working-model bases are not used.

    Parameters
    ----------
    horizon : float, optional
        By default, the last time to which a fifth of each arm would still be followed.
    scale : "log" or "identity"
        The function g.
    random_state : int
        Seeds the sampler.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("cox_aft").sample(400)
    >>> X, y = data[["x1", "x2", "x3"]], simstudy.survival_target(data["time"], data["event"])
    >>> rule = AutoRule().fit(X, y, treatment=data["a"], propensity=0.5)
    >>> sorted(set(rule.predict(X).tolist()))
    [-1, 1]
    """

    def __init__(self, horizon: float | None = None, scale: str = "log", random_state: int = 0) -> None:
        self.horizon = horizon
        self.scale = scale
        self.random_state = random_state

    def check_rows(self, rows: int) -> None:
        if rows > MAX_ROWS:
            raise InputError(f"AutoRule takes at most {MAX_ROWS:,} rows, not {rows:,}. Use a linear rule.")

    def _fit(self, trial: Trial, survival_basis: Any, censoring_basis: Any) -> AdditiveContrast:
        rng = np.random.default_rng(self.random_state)
        time, observed = truncate(trial.y["time"], trial.y["event"], self.horizon_)
        event = observed & (time < self.horizon_)
        propensity = _estimate_propensity(trial) if trial.propensity is None else trial.propensity
        confounding = logit(propensity) - logit(propensity).mean()
        unused = max(trial.X.shape[1] - MOST_COVARIATES, 0)
        if event.sum() < _FEWEST_EVENTS:
            self.flags_ = ("few events",)

        survival = SparseSurvival(time, event, trial.a, confounding, unused, rng)
        columns = screen(trial.X, survival.residuals(LINKS["odds"]), trial.a, MOST_COVARIATES)
        terms = AdditiveTerms(trial.X[:, columns])
        if np.count_nonzero(~observed) >= _FEWEST_EVENTS:
            censoring = _fit_censoring(SparseSurvival(time, ~observed, trial.a, confounding, unused, rng), terms)
        else:
            censoring = _uninformative_censoring(terms)
        censoring, leading = _settle_terms(survival, terms, censoring)
        average = self._average_models(survival, terms, censoring, leading)

        F = terms.matrix()
        fitted = np.where(trial.a > 0, average.mean(F, 1), average.mean(F, -1))
        residuals = self._robust_outcome(trial, fitted, censoring.predictor) - fitted
        correction = _correction(F, terms.simple, (trial.a > 0) - propensity, residuals, unused, rng)
        return AdditiveContrast(columns.tolist(), terms.basis, average, correction, trial.orientation)

    def _average_models(
        self, survival: SparseSurvival, terms: AdditiveTerms, censoring: _Censoring, leading: np.ndarray
    ) -> ModelAverage:
        # Where censoring differs between arms, a missed effect would pass for one of treatment. So the
        # censoring model's treatment contrast is offered as one more term.
        F = terms.matrix()
        contrast = np.pad(censoring.interaction, (0, F.shape[1] - len(censoring.interaction)))
        contrast /= max((F @ contrast).std(), _LEAST_CONTRAST_SPREAD)
        offered = np.column_stack([F, F @ contrast])
        offered_terms = [*terms.terms, Term(Shape.SCORE, 0)]
        modifiers = terms.lines_of(leading[:_CHANGING_OVER_TIME])
        fits: dict[Any, Any] = {
            name: survival.fit(link, offered, offered_terms, censoring.favour, _FINAL_SWEEPS, modifiers)
            for name, link in LINKS.items()
        }

        positions, widths = survival.clock.grid(self.horizon_, self.scale)
        baseline_columns = survival.clock.columns(positions)[0]
        weights = softmax([fit.score for fit in fits.values()])
        models = []
        for weight, (name, fit) in zip(weights.tolist(), fits.items()):
            for arm in (-1, 1):
                coef = fit.main + arm * fit.interaction
                coef = coef[:-1] + coef[-1] * contrast
                models.append(ArmModel(name, arm, weight, coef.tolist(), fit.curves(baseline_columns, arm).tolist()))
        return ModelAverage(models, modifiers, widths.tolist())

    def _robust_outcome(self, trial: Trial, fitted: np.ndarray, censoring_predictor: np.ndarray) -> np.ndarray:
        survival_basis = np.column_stack([fitted, trial.a, trial.a * (fitted - fitted.mean())])
        censoring_basis = np.column_stack([trial.a, censoring_predictor])
        outcomes = PseudoOutcomes(self.horizon_, self.scale, _WEIGHT_FLOOR, _WORKING_RIDGE)
        outcomes.fit(trial.y, survival_basis, censoring_basis)
        self.diagnostics_ = outcomes.weights(trial.y, censoring_basis).diagnostics()
        return outcomes.transform(trial.y, survival_basis, censoring_basis)


def _estimate_propensity(trial: Trial) -> np.ndarray:
    """P(a = +1 | X), from the covariates and any of their curves and waves that clearly go with the arm."""
    surprise = trial.a - trial.a.mean()
    terms = AdditiveTerms(trial.X[:, screen(trial.X, surprise, np.ones(len(surprise)), MOST_COVARIATES)])
    terms.keep(np.array([term.shape in (Shape.CURVE, Shape.WAVE) for term in terms.terms]))
    bends = terms.matrix()
    z = surprise @ bends / np.linalg.norm(surprise)
    design = np.column_stack([trial.X, bends[:, np.abs(z) > _LEAST_BEND_Z]])
    return PropensityModel(design, trial.a)(design)


def _uninformative_censoring(terms: AdditiveTerms) -> _Censoring:
    rows, covariates = terms.lines.shape
    return _Censoring(np.full(3 * covariates, UNINFORMED_FAVOUR), np.zeros(len(terms.terms)), np.zeros(rows))


def _fit_censoring(times: SparseSurvival, terms: AdditiveTerms) -> _Censoring:
    F = terms.matrix()
    favour = _uninformative_censoring(terms).favour
    fit = times.fit(LINKS["hazards"], F, terms.terms, favour, _CENSORING_SWEEPS)
    return _Censoring(fit.switched_on, fit.interaction, F @ fit.main + times.a * (F @ fit.interaction))


def _settle_terms(
    survival: SparseSurvival, terms: AdditiveTerms, censoring: _Censoring
) -> tuple[_Censoring, np.ndarray]:
    """Prune the terms by a pilot fit, and add products and subgroups.

    Returns the censoring model for the terms that are kept, and the covariates from most to least important.
    """
    F = terms.matrix()
    pilot = survival.fit(LINKS["odds"], F, terms.terms, censoring.favour, _PILOT_SWEEPS)
    kept = terms.simple | (pilot.inclusion > _LEAST_INCLUSION)
    kept |= np.abs(censoring.interaction) > _LEAST_CENSORING_EFFECT
    leading = np.argsort(-pilot.switched_on[: terms.lines.shape[1]], kind="stable")
    terms.keep(kept)
    terms.add_products(pilot.residuals, survival.a, leading[:_IN_PRODUCTS], _EXTRA_PRODUCTS)
    # A subgroup competes with the pilot's interactions, so those go back into its residuals.
    contrast = survival.a * pilot.residuals + survival.event.mean() / 2 * (F @ pilot.interaction)
    terms.add_corners(contrast, leading[:_IN_SUBGROUPS], _SUBGROUPS)
    if not survival.unused:  # after screening, chance alone would look like many faint effects
        terms.add_faint_lines()
    return censoring._replace(interaction=censoring.interaction[kept]), leading


def _correction(
    F: np.ndarray,
    usable: np.ndarray,
    surprise: np.ndarray,
    residuals: np.ndarray,
    unused: int,
    rng: np.random.Generator,
) -> LinearContrast:
    """The contrast in the usable terms that the residuals still show, where surprise = A − P(A | X)."""
    Z = np.column_stack([np.ones(len(F)), F[:, usable]]) * surprise[:, None]
    spread = residuals.std() or 1.0
    r = (residuals - residuals.mean()) / spread
    # Residuals are larger where censoring is heavy, and a column that leans on such rows is trusted less.
    squares = (Z**2).sum(axis=0)
    trust = np.sqrt(squares / np.maximum(r**2 @ Z**2, squares))
    G = Z.T @ Z * np.outer(trust, trust)
    b = r @ Z * trust**2
    prior = correction_prior(int(usable.sum()), unused)
    fitted = spread * spike_slab.sample(G, b, prior, np.zeros(len(b)), _CORRECTION_SWEEPS, rng).mean
    coef = np.zeros(F.shape[1])
    coef[usable] = fitted[1:]
    return LinearContrast(float(fitted[0]), coef.tolist())
