"""Estimating the probability of treatment."""

import numpy as np
from scipy.special import expit

from simstudy.sharing import shared
from simstudy.survival.covariates import standardise

CLIP = 0.02
_PENALTIES = (1e5, 300.0, 60.0, 12.0, 2.5, 0.5)


class PropensityModel:
    """Ridge logistic regression, with the penalty that has the highest marginal likelihood.

    In a randomised trial the slopes shrink to nothing, which leaves the share of rows treated.
    """

    def __init__(self, X: np.ndarray, a: np.ndarray) -> None:
        Z, self.centre, self.spread = standardise(X)
        self.coef = _best_ridge(np.column_stack([np.ones(len(Z)), Z]), a > 0)

    def unclipped(self, X: np.ndarray) -> np.ndarray:
        return expit(self.coef[0] + (X - self.centre) / self.spread @ self.coef[1:])

    def __call__(self, X: np.ndarray) -> np.ndarray:
        """P(A = +1 | X), kept at least `CLIP` from 0 and 1."""
        return np.clip(self.unclipped(X), CLIP, 1 - CLIP)


@shared
def _best_ridge(Z: np.ndarray, treated: np.ndarray) -> np.ndarray:
    coef = best = np.zeros(Z.shape[1])
    best_evidence = -np.inf
    for penalty in _PENALTIES:
        precision = np.append(1e-3, np.full(Z.shape[1] - 1, penalty))
        for _ in range(25):
            p = expit(Z @ coef)
            information = (Z.T * (p * (1 - p))) @ Z + np.diag(precision)
            step = np.linalg.solve(information, (treated - p) @ Z - precision * coef)
            coef = coef + step
            if np.abs(step).max() < 1e-2:
                break
        log_likelihood = -np.logaddexp(0, np.where(treated, -1, 1) * (Z @ coef)).sum()
        occam = np.log(precision).sum() - np.linalg.slogdet(information)[1] - precision @ coef**2
        if (evidence := log_likelihood + occam / 2) < best_evidence - 3:
            break
        if evidence > best_evidence:
            best, best_evidence = coef, evidence
    return best
