"""Outcomes without censoring whose mean is E[g(min(T, τ)) | A, X] (Zhao et al. 2015)."""

from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator

from simstudy.errors import InputError, check_choice
from simstudy.sharing import shared
from simstudy.survival.augmentation import Curves, augmented, expected_outcomes
from simstudy.survival.baseline import LARGEST_LOG_HAZARD, accumulate, kalbfleisch_prentice
from simstudy.survival.covariates import as_matrix
from simstudy.survival.cox_solver import CoxFit, fit_cox
from simstudy.survival.horizon import finite_horizon
from simstudy.survival.target import arms_of, refuse_events_at_zero, truncate, unpack

MAX_PAIRS = 40_000_000_000  # rows × distinct times


class WorkingModel(NamedTuple):
    """A Cox model whose curves take Kalbfleisch-Prentice steps, which stay right under heavy ties."""

    cox: CoxFit
    log_steps: np.ndarray
    log_hazard: np.ndarray

    def curves(self, basis: np.ndarray) -> Curves:
        return Curves(self.cox.times, self.log_steps, self.log_hazard, self.cox.linear_predictor(basis))

    def survival_before(self, basis: np.ndarray, time: np.ndarray) -> np.ndarray:
        """Each row's curve just before its own time."""
        log_hazard = self.log_hazard[np.searchsorted(self.cox.times, time)]
        return np.exp(-np.exp(np.minimum(self.cox.linear_predictor(basis) + log_hazard, LARGEST_LOG_HAZARD)))


def survival_model(
    basis: np.ndarray, time: np.ndarray, event: np.ndarray, horizon: float, ridge: float = 0.0
) -> WorkingModel:
    time = truncate(time, event, horizon)[0]
    return _working_model(basis, time, event & (time < horizon), ridge)


def censoring_model(basis: np.ndarray, time: np.ndarray, observed: np.ndarray, ridge: float) -> WorkingModel:
    return _working_model(basis, censoring_times(time, observed), ~observed, ridge)


def censoring_times(time: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The times for a model of censoring: an event leaves just before the censorings that it ties with."""
    return np.where(observed, np.nextafter(time, -np.inf), time)


@shared
def _working_model(basis: np.ndarray, time: np.ndarray, event: np.ndarray, ridge: float) -> WorkingModel:
    cox = fit_cox(basis, time, event, ridge=ridge)
    log_steps = kalbfleisch_prentice(cox.linear_predictor(basis), time, event)
    return WorkingModel(cox, log_steps, accumulate(log_steps))


class Weights(NamedTuple):
    """Δ/G(Y−) for each row, and whether its G was raised to the floor."""

    values: np.ndarray
    floored: np.ndarray

    def diagnostics(self) -> dict[str, float]:
        total = self.values.sum()
        return {
            "weight_mean": total / len(self.values),
            "weight_ess": total**2 / (self.values @ self.values),
            "weight_floored": float(self.floored.sum()),
        }


class PseudoOutcomes(BaseEstimator):
    """Fits Cox working models on some rows, and gives weights and doubly robust outcomes for any rows.

    With G the censoring curve, floored at `floor`, and m(t) = E[g(T) | T > t] under the survival model,

        R = V / G(Y−) − Σ_{c < Y} m(c) {1/G(c) − 1/G(c−)},

    over the censoring times c, where V is g(Y) if the row is observed and m(Y) if not. g is the logarithm
    or the identity (`scale`). `ridge` penalises the working models' standardised coefficients.
    `sign="printed"` subtracts the augmentation, as the paper prints it. That is not doubly robust, and
    is there to study the misprint.

    Parameters
    ----------
    horizon : float, optional
        By default, the last time to which a fifth of subjects would still be followed.
    scale : "log" or "identity"
        The function g.
    floor : float
        The least value of G.
    ridge : float
    sign : "corrected" or "printed"

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y, x = survival_target([1, 2, 4, 3], [1, 1, 1, 1]), [0, 1, 0, 1]
    >>> outcomes = PseudoOutcomes(horizon=3, scale="identity").fit(y, x, x)
    >>> outcomes.transform(y, x, x).tolist()
    [1.0, 2.0, 3.0, 3.0]
    """

    def __init__(
        self,
        horizon: float | None = None,
        scale: str = "log",
        floor: float = 0.05,
        ridge: float = 0.0,
        sign: str = "corrected",
    ) -> None:
        self.horizon = horizon
        self.scale = scale
        self.floor = floor
        self.ridge = ridge
        self.sign = sign

    def check_settings(self) -> None:
        check_choice("scale", self.scale, ("log", "identity"))
        check_choice("sign", self.sign, ("corrected", "printed"))
        if not isinstance(self.floor, Real) or not 0 <= float(self.floor) < 1:
            raise InputError(f"The weight floor must be at least 0 and below 1, not {self.floor!r}.")

    def fit(self, y: np.ndarray, survival_basis: Any, censoring_basis: Any) -> Self:
        """Each basis has a row for each row of y. With no `survival_basis`, only `weights` is available."""
        self.check_settings()
        self.horizon_ = finite_horizon(self.horizon, *unpack(y), arms_of(y))
        time, observed = self._truncated(y)
        if survival_basis is not None and len(time) * len(np.unique(time)) > MAX_PAIRS:
            raise InputError(
                f"The doubly robust outcome takes at most {MAX_PAIRS:,} rows × distinct times. "
                "Round the times, for example to whole days."
            )
        basis = as_matrix(censoring_basis, len(time), "censoring_basis")
        self.censoring_ = censoring_model(basis, time, observed, self.ridge)
        self.flags_ = tuple(f"censoring model: {flag}" for flag in self.censoring_.cox.flags)
        if observed.all():
            self.flags_ += ("no censored rows",)
        if survival_basis is not None:
            basis = as_matrix(survival_basis, len(time), "survival_basis")
            self.survival_ = survival_model(basis, time, observed, self.horizon_, self.ridge)
            self.flags_ += tuple(f"survival model: {flag}" for flag in self.survival_.cox.flags)
        return self

    def outcome(self, y: np.ndarray) -> np.ndarray:
        """g(Y) where it is observed, and 0 elsewhere."""
        return self._outcome(*self._truncated(y))

    def weights(self, y: np.ndarray, censoring_basis: Any) -> Weights:
        time, observed = self._truncated(y)
        basis = as_matrix(censoring_basis, len(time), "censoring_basis")
        uncensored = self.censoring_.survival_before(basis, time)
        return Weights(observed / np.maximum(uncensored, self.floor), uncensored < self.floor)

    def transform(self, y: np.ndarray, survival_basis: Any, censoring_basis: Any) -> np.ndarray:
        """The doubly robust outcome of each row."""
        time, observed = self._truncated(y)
        survival = self.survival_.curves(as_matrix(survival_basis, len(time), "survival_basis"))
        censoring = self.censoring_.curves(as_matrix(censoring_basis, len(time), "censoring_basis"))
        outcome = self._outcome(time, observed)
        robust = augmented(survival, censoring, self._support(), float(self.floor), time, observed, outcome)
        if self.sign == "printed":
            return 2 * outcome * self.weights(y, censoring_basis).values - robust
        return robust

    def expected(self, survival_basis: Any) -> np.ndarray:
        """m(0), the survival model's mean of g(min(T, τ)), for each row."""
        survival = self.survival_.curves(as_matrix(survival_basis, name="survival_basis"))
        return expected_outcomes(survival, self._support())

    def _support(self) -> np.ndarray:
        """g at each of the survival model's event times, and at the horizon."""
        return self._g(np.append(self.survival_.cox.times, self.horizon_))

    def _outcome(self, time: np.ndarray, observed: np.ndarray) -> np.ndarray:
        return self._g(np.where(observed, time, self.horizon_)) * observed

    def _truncated(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _truncated(y, self.horizon_, self.scale)

    def _g(self, time: np.ndarray) -> np.ndarray:
        return np.log(time) if self.scale == "log" else time


@shared
def _truncated(y: np.ndarray, horizon: float, scale: str) -> tuple[np.ndarray, np.ndarray]:
    time, event = unpack(y, needs_events=False)
    if scale == "log":
        refuse_events_at_zero(time, event, "on the log scale")
    return truncate(time, event, horizon)


def doubly_robust_outcome(
    y: np.ndarray,
    survival_basis: Any,
    censoring_basis: Any,
    horizon: float | None = None,
    scale: str = "log",
    floor: float = 0.05,
) -> np.ndarray:
    """R for each row, unbiased for g(min(T, horizon)) if either Cox working model is right.

    The bases are the working models' design matrices. See `PseudoOutcomes` for the formula.

    Parameters
    ----------
    y : structured array
        From `survival_target`.
    survival_basis, censoring_basis : array
    horizon : float, optional
        By default, the last time to which a fifth of subjects would still be followed.
    scale : "log" or "identity"
        The function g.
    floor : float
        The least value of G.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y, x = survival_target([1, 2, 4, 3], [1, 1, 1, 1]), [0, 1, 0, 1]
    >>> doubly_robust_outcome(y, x, x, horizon=3, scale="identity").tolist()  # with no censoring, min(T, 3)
    [1.0, 2.0, 3.0, 3.0]
    """
    fitted = PseudoOutcomes(horizon, scale, floor).fit(y, survival_basis, censoring_basis)
    return fitted.transform(y, survival_basis, censoring_basis)
