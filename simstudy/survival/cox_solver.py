"""Newton's method for Cox's partial likelihood.

The kernels take rows in descending order of time, so that each risk set extends the one before.
"""

from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel
from simstudy.survival.covariates import row_products, standardise

TOLERANCE = 1e-9
MAX_STEPS = 50
LARGE_STEP = 0.01  # in the linear predictor


class CoxFit(NamedTuple):
    coef: np.ndarray
    covariance: np.ndarray  # zero in the row and column of a coefficient of which the data say nothing
    centre: np.ndarray
    log_likelihood: float
    converged: bool
    separated: bool
    flags: tuple[str, ...]
    times: np.ndarray  # the distinct event times, ascending
    log_steps: np.ndarray  # of the baseline at the centre, with the same rule for ties

    @property
    def standard_errors(self) -> np.ndarray:
        variances = np.diag(self.covariance)
        return np.where(variances > 0, np.sqrt(variances), np.inf)

    def linear_predictor(self, X: np.ndarray) -> np.ndarray:
        return row_products(X - self.centre, self.coef)


def fit_cox(
    X: np.ndarray,
    time: np.ndarray,
    event: np.ndarray,
    efron: bool = True,
    ridge: float = 0,
    strata: np.ndarray | None = None,
) -> CoxFit:
    """Maximise the partial likelihood less ½·ridge·‖β‖², with β on the standardised scale.

    `strata` numbers each row's stratum from 0. The baseline is then that of the first.
    """
    order = np.argsort(-time)
    starts = np.array([0, len(time)])
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
        starts = np.append(0, np.cumsum(np.bincount(strata)))
    Z, centre, spread = standardise(X[order])
    beta, covariance, log_likelihood, converged, separated, aliased, times, log_steps = _newton(
        Z, time[order], event[order], starts, efron, float(ridge)
    )
    problems = {
        "separation": separated,
        "no convergence": not converged and not separated,
        "more terms than events": not ridge and 0 < event.sum() < X.shape[1],
        "collinear terms": aliased and event.any(),
    }
    flags = tuple(name for name, found in problems.items() if found)
    covariance /= np.outer(spread, spread)
    return CoxFit(beta / spread, covariance, centre, log_likelihood, converged, separated, flags, times, log_steps)


def null_score(X: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The score and information at β = 0, for the standardised columns."""
    order = np.argsort(-time)
    Z = standardise(X[order])[0]
    return _derivatives(Z, time[order], event[order], np.zeros(Z.shape[1]), True, 0.0)[1:3]


@kernel
def _newton(Z: np.ndarray, time: np.ndarray, event: np.ndarray, starts: np.ndarray, efron: bool, ridge: float) -> tuple:
    p = Z.shape[1]
    negligible = 1e-11 * max(event.sum(), 1)
    beta = np.zeros(p)
    log_likelihood, score, information, times, log_steps = _over_strata(Z, time, event, starts, beta, efron, ridge)
    factor = _cholesky(information, negligible, np.ones(p, np.bool_))
    estimable = np.diag(factor) > 0
    step = _solve(factor, score)
    converged = False
    for _ in range(MAX_STEPS):
        settled = TOLERANCE * max(abs(log_likelihood), 1.0)
        trial = _over_strata(Z, time, event, starts, beta + step, efron, ridge)
        for _ in range(60):
            if trial[0] >= log_likelihood - settled:
                break
            step /= 2
            trial = _over_strata(Z, time, event, starts, beta + step, efron, ridge)
        converged = trial[0] - log_likelihood <= settled
        beta += step
        log_likelihood, score, information, times, log_steps = trial
        factor = _cholesky(information, negligible, estimable)
        step = _solve(factor, score)
        if converged:
            break
    # Under separation the likelihood is flat but Newton's step is not small, or the curvature has vanished.
    informed = np.diag(factor) > 0
    separated = np.ptp(_times(Z, step)) > LARGE_STEP or informed.sum() < estimable.sum()
    covariance = np.zeros((p, p))
    identity = np.eye(p)
    for j in np.flatnonzero(informed):
        covariance[j] = _solve(factor, identity[j])
    return beta, covariance, log_likelihood, converged, separated, not estimable.all(), times, log_steps


@kernel
def _over_strata(
    Z: np.ndarray, time: np.ndarray, event: np.ndarray, starts: np.ndarray, beta: np.ndarray, efron: bool, ridge: float
) -> tuple:
    rows = slice(0, starts[1])
    log_likelihood, score, information, times, log_steps = _derivatives(
        Z[rows], time[rows], event[rows], beta, efron, ridge
    )
    for stratum in range(1, len(starts) - 1):
        rows = slice(starts[stratum], starts[stratum + 1])
        part = _derivatives(Z[rows], time[rows], event[rows], beta, efron, 0.0)
        log_likelihood += part[0]
        score += part[1]
        information += part[2]
    return log_likelihood, score, information, times, log_steps


@kernel
def _derivatives(
    Z: np.ndarray, time: np.ndarray, event: np.ndarray, beta: np.ndarray, efron: bool, ridge: float
) -> tuple:
    """The log partial likelihood, score and information, and the times and log steps of the baseline.

    With E_i the expected events of row i, and z̄ the risk-weighted mean of z at each event,
    the score is Σ (δ_i − E_i) z_i and the information is Σ E_i z_i z_i' − Σ z̄ z̄'.
    Risks are relative to exp(shift), which follows the largest predictor so far, so none overflows.
    """
    n, p = Z.shape
    eta = _times(Z, beta)
    n_events = event.sum()
    means, times, log_steps = np.empty((n_events, p)), np.empty(n_events), np.empty(n_events)
    risk, shifts, hazard, forgone = np.empty(n), np.empty(n), np.zeros(n), np.zeros(n)
    total, moment, tied_moment = 0.0, np.zeros(p), np.zeros(p)
    log_likelihood, shift = -0.5 * ridge * np.sum(beta**2), eta[0]
    seen, k, start = 0, n_events, 0
    while start < n:
        stop, largest = start + 1, eta[start]
        while stop < n and time[stop] == time[start]:
            largest = max(largest, eta[stop])
            stop += 1
        if largest > shift + 30:
            total *= np.exp(shift - largest)
            moment *= np.exp(shift - largest)
            shift = largest
        deaths, tied_total = 0, 0.0
        for i in range(start, stop):
            r = np.exp(eta[i] - shift)
            risk[i], shifts[i] = r, shift
            total += r
            for j in range(p):
                moment[j] += r * Z[i, j]
            if event[i]:
                deaths += 1
                tied_total += r
                log_likelihood += eta[i] - shift
                for j in range(p):
                    tied_moment[j] = r * Z[i, j] + (tied_moment[j] if deaths > 1 else 0.0)
        spared = 0.0
        for gone in range(deaths):
            share = gone / deaths if efron else 0.0
            inverse = 1 / (total - share * tied_total)
            log_inverse = np.log(inverse)
            log_likelihood += log_inverse
            hazard[stop - 1] += inverse
            spared += share * inverse
            for j in range(p):
                means[seen, j] = (moment[j] - share * tied_moment[j]) * inverse
            seen += 1
            if gone == 0:
                k -= 1
                times[k] = time[start]
                log_steps[k] = log_inverse - shift
            else:
                log_steps[k] = np.log(hazard[stop - 1]) - shift
        for i in range(start, stop):
            forgone[i] = spared * event[i]
        start = stop

    score, weighted, cumulative = -ridge * beta, np.empty((n, p)), 0.0
    for i in range(n - 1, -1, -1):
        if shifts[i] != shift:
            cumulative *= np.exp(shifts[i] - shift)
            shift = shifts[i]
        cumulative += hazard[i]
        expected = risk[i] * (cumulative - forgone[i])
        for j in range(p):
            score[j] += (event[i] - expected) * Z[i, j]
            weighted[i, j] = expected * Z[i, j]
    information = weighted.T @ Z - means.T @ means + ridge * np.eye(p)
    return log_likelihood, score, information, times[k:], log_steps[k:]


@kernel
def _times(Z: np.ndarray, beta: np.ndarray) -> np.ndarray:
    product = np.empty(len(Z))
    for i in range(len(Z)):
        total = 0.0
        for j in range(len(beta)):
            total += Z[i, j] * beta[j]
        product[i] = total
    return product


@kernel
def _cholesky(A: np.ndarray, negligible: float, usable: np.ndarray) -> np.ndarray:
    """L with L L' = A, leaving a zero column for each term that the earlier ones determine."""
    L = np.zeros_like(A)
    for i in range(len(A)):
        for j in range(i + 1):
            rest = A[i, j]
            for k in range(j):
                rest -= L[i, k] * L[j, k]
            if j < i and L[j, j] > 0:
                L[i, j] = rest / L[j, j]
            elif j == i and usable[i] and rest > negligible:
                L[i, i] = np.sqrt(rest)
    return L


@kernel
def _solve(L: np.ndarray, b: np.ndarray) -> np.ndarray:
    x = b.copy()
    for i in range(len(x)):
        rest = x[i]
        for k in range(i):
            rest -= L[i, k] * x[k]
        x[i] = rest / L[i, i] if L[i, i] > 0 else 0.0
    for i in range(len(x) - 1, -1, -1):
        solved = x[i] / L[i, i] if L[i, i] > 0 else 0.0
        x[i] = solved
        for k in range(i):
            x[k] -= L[i, k] * solved
    return x
