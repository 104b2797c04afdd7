"""Cox's proportional hazards model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from simstudy.errors import check_choice
from simstudy.survival.baseline import accumulate, survival_grid
from simstudy.survival.cox_solver import fit_cox
from simstudy.survival.interpolation import interpolate
from simstudy.survival.model import SurvivalModel

_BLOCK = 4096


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

    def _fit(self, X: np.ndarray, time: np.ndarray, event: np.ndarray) -> None:
        fit = self.fit_ = fit_cox(X, time, event, efron=self.ties == "efron")
        self.coef_, self.standard_errors_ = fit.coef, fit.standard_errors
        self.log_likelihood_, self.flags_ = fit.log_likelihood, fit.flags
        self.converged_, self.separated_ = fit.converged, fit.separated
        self.log_baseline_ = accumulate(fit.log_steps)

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
        steps = np.full(len(times) + 1, -np.inf)
        np.logaddexp.at(steps, np.searchsorted(times, self.fit_.times), self.fit_.log_steps)
        return steps[:-1]

    def _cumulative_hazard(self, X: np.ndarray, times: np.ndarray) -> np.ndarray:
        log_baseline = self.log_baseline_[np.searchsorted(self.fit_.times, times, side="right")]
        return np.exp(np.minimum(self.fit_.linear_predictor(X)[:, None] + log_baseline, 700))

    def _mean(self, X: np.ndarray, horizon: float) -> np.ndarray:
        horizon = self.unique_times_[-1] if horizon == np.inf else horizon
        edges = np.minimum(np.concatenate(([0], self.fit_.times, [horizon])), horizon)
        widths, log_hazard = edges[1:] - edges[:-1], self.log_baseline_

        def areas(eta: np.ndarray) -> np.ndarray:
            # Before these steps every curve is 1 to rounding, and after them it is 0.
            first, last = np.searchsorted(log_hazard, (-37 - eta[-1], 6.5 - eta[0]))
            area = np.full((1, len(eta)), edges[first])
            for start in range(first, last, _BLOCK):
                block = slice(start, min(start + _BLOCK, last))
                area += survival_grid(eta, log_hazard[block]) @ widths[block]
            return area

        return np.clip(interpolate(areas, self.fit_.linear_predictor(X)), 0, horizon)
