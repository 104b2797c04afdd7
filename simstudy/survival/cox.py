"""Cox's proportional hazards model."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import special

from simstudy.errors import InputError, check_choice
from simstudy.exponential import exponentials
from simstudy.survival.baseline import curve_areas
from simstudy.survival.cox_solver import fit_cox
from simstudy.survival.groups import code_groups
from simstudy.survival.interpolation import interpolate
from simstudy.survival.model import SurvivalModel
from simstudy.survival.robust import sandwich_errors, score_residuals
from simstudy.survival.target import unpack


class CoxPH(SurvivalModel):
    """Cox's model, S(t | x) = exp(−H₀(t) e^{x'β}) (Cox 1972).

    The baseline H₀ ends with the data, so an infinite horizon means the largest observed time.

    Parameters
    ----------
    ties : "efron" or "breslow"
        The rule for tied events, in the likelihood and in the baseline.

    Attributes
    ----------
    coef_, standard_errors_ : array
        The log hazard ratio of each term, and its standard error.
    log_likelihood_ : float
    converged_, separated_ : bool
        In a separated fit some coefficient tends to infinity. Its predictions are still finite.

    Examples
    --------
    >>> from simstudy import survival_target
    >>> y = survival_target([1, 2, 3, 4, 5, 6], [1, 1, 0, 1, 1, 1])
    >>> CoxPH().fit([[1], [0], [1], [1], [0], [0]], y).coef_.round(2).tolist()
    [1.07]
    """

    def __init__(self, ties: str = "efron") -> None:
        self.ties = ties

    def check_settings(self) -> None:
        check_choice("tie method", self.ties, ("efron", "breslow"))

    def fit(self, X: Any, y: np.ndarray, strata: Any = None, cluster: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X, y
            As for every survival model.
        strata : array or DataFrame, optional
            Each row's stratum, which has a baseline of its own. Such a fit predicts risks, but no curves or means.
        cluster : array, optional
            Each row's cluster. The standard errors are then robust to dependence within clusters.
        """
        self.check_settings()
        time, event = unpack(y)
        strata = None if strata is None else code_groups(strata, len(time), "strata")
        cluster = None if cluster is None else code_groups(cluster, len(time), "cluster")
        return self._fit_checked(self._learn_columns(X, len(time)), time, event, strata=strata, cluster=cluster)

    def _fit(
        self,
        X: np.ndarray,
        time: np.ndarray,
        event: np.ndarray,
        strata: np.ndarray | None = None,
        cluster: np.ndarray | None = None,
    ) -> None:
        fit = fit_cox(X, time, event, efron=self.ties == "efron", strata=strata)
        self.fit_ = fit
        self.coef_ = fit.coef
        self.standard_errors_ = fit.standard_errors
        self.log_likelihood_ = fit.log_likelihood
        self.flags_ = fit.flags
        self.converged_ = fit.converged
        self.separated_ = fit.separated
        self._stratified = strata is not None
        if cluster is not None:
            self._allow_for_clusters(X, time, event, np.zeros(len(X), int) if strata is None else strata, cluster)

    def _allow_for_clusters(
        self, X: np.ndarray, time: np.ndarray, event: np.ndarray, strata: np.ndarray, cluster: np.ndarray
    ) -> None:
        if cluster.max() < X.shape[1]:
            raise InputError(f"Robust errors need more clusters than terms, but there are {cluster.max() + 1}.")
        X = X - self.fit_.centre
        residuals = np.empty(X.shape)
        for rows in np.split(np.argsort(strata), np.cumsum(np.bincount(strata))[:-1]):
            residuals[rows] = score_residuals(
                X[rows], X[rows] @ self.coef_, time[rows], event[rows], self.ties == "efron"
            )
        robust = sandwich_errors(self.fit_.covariance, residuals, cluster)
        self.standard_errors_ = np.where(np.isinf(self.standard_errors_) | self.separated_, np.inf, robust)

    def _baseline(self) -> np.ndarray:
        """ln H₀ before the first event time and after each, for a linear predictor of zero."""
        if self._stratified:
            raise InputError("A stratified Cox model has no single baseline, so it predicts no curves or means.")
        return self.fit_.log_baseline

    def predict_risk(self, X: Any, horizon: float | None = None) -> np.ndarray:
        """The linear predictor, centred at the mean of the fitted covariates."""
        X = self._match_columns(X)
        return self.fit_.linear_predictor(X)

    def log_hazard_ratios(self) -> tuple[np.ndarray, np.ndarray]:
        return self.coef_, self.standard_errors_

    def summary(self) -> pd.DataFrame:
        """For each term: `coef`, `se`, `hazard_ratio` with its 95% limits, and Wald's `z` and `p_value`."""
        self._check_fitted()
        margin = special.ndtri(0.975) * self.standard_errors_
        z = self.coef_ / self.standard_errors_
        with np.errstate(over="ignore"):
            columns = {
                "coef": self.coef_,
                "se": self.standard_errors_,
                "hazard_ratio": np.exp(self.coef_),
                "lower": np.exp(self.coef_ - margin),
                "upper": np.exp(self.coef_ + margin),
                "z": z,
                "p_value": 2 * special.ndtr(-np.abs(z)),
            }
        return pd.DataFrame(columns, pd.Index(self.terms_, name="term"))

    def log_baseline_steps(self, times: np.ndarray) -> np.ndarray:
        """ln{H₀(t_k) − H₀(t_{k−1})} over ascending times, for a linear predictor of zero."""
        self._baseline()
        steps = np.full(len(times) + 1, -np.inf)
        np.logaddexp.at(steps, np.searchsorted(times, self.fit_.times), self.fit_.log_steps)
        return steps[:-1]

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        log_baseline = self._baseline()[np.searchsorted(self.fit_.times, times, side="right")]
        return exponentials(np.minimum(self.fit_.linear_predictor(X)[:, None] + log_baseline, 700))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        horizon = self.unique_times_[-1] if horizon == np.inf else horizon
        areas = partial(curve_areas, self.fit_.times, self._baseline(), horizon)
        means = interpolate(areas, self.fit_.linear_predictor(X))
        return np.minimum(np.maximum(means, 0), horizon)
