"""Newton's method for Cox's partial likelihood.

The kernels take each stratum's rows in descending order of time, so that each risk set extends the one before.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.loops import combine_rows, dot, log_product, row_dot
from simstudy.survival.baseline import accumulate
from simstudy.survival.covariates import row_products, standardised_columns
from simstudy.survival.matrices import add_gram, all_terms, cholesky, count, inverse, solve

TOLERANCE = 1e-9
MAX_STEPS = 50
MAX_HALVINGS = 60
LARGE_STEP = 0.01  # in the linear predictor
_HEADROOM = 30  # by which a linear predictor may pass its risk set's shift


@dataclass
class CoxFit:
    coef: np.ndarray
    standard_errors: np.ndarray
    covariance: np.ndarray  # zero in the row and column of a coefficient of which the data say nothing
    centre: np.ndarray
    log_likelihood: float
    converged: bool
    separated: bool
    times: np.ndarray  # the distinct event times, ascending
    log_steps: np.ndarray  # of the baseline at the centre, with the same rule for ties
    flags: tuple[str, ...]

    @cached_property
    def log_baseline(self) -> np.ndarray:
        """ln H₀ before the first event time and after each."""
        return accumulate(self.log_steps)

    def linear_predictor(self, X: np.ndarray) -> np.ndarray:
        return row_products(X, self.coef, self.centre)


class _RiskSets(NamedTuple):
    """The rows, and then an entry for each event. Events that tie are the rows from `first` up to `stop`."""

    columns: np.ndarray
    event: np.ndarray
    stratum: np.ndarray
    time_start: np.ndarray  # the first row of the stratum with the same time
    first: np.ndarray
    stop: np.ndarray
    gone: np.ndarray  # the share of the tied events that Efron's rule takes out of this one's risk set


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
    estimates, events, aliased = _fit(*_arranged(X, time, event, strata), efron, float(ridge))
    fit = CoxFit(*estimates, flags=())  # type: ignore[misc]
    problems = {
        "separation": fit.separated,
        "no convergence": not fit.converged and not fit.separated,
        "more terms than events": not ridge and 0 < events < X.shape[1],
        "collinear terms": aliased and events,
    }
    fit.flags = tuple(filter(problems.get, problems))
    return fit


def null_score(X: np.ndarray, time: np.ndarray, event: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The score and information at β = 0, for the standardised columns."""
    sets = _risk_sets(*_arranged(X, time, event, None), True)[0]
    return _derivatives(sets, np.zeros(X.shape[1]), 0.0)[1:3]


def _arranged(X: np.ndarray, time: np.ndarray, event: np.ndarray, strata: np.ndarray | None) -> tuple:
    """New arrays in the kernels' order, whose one layout means one compilation."""
    order = (-time).argsort()
    if strata is None:
        return X.take(order, axis=0), time[order], event[order], np.zeros(len(time), np.int64)
    order = order[strata[order].argsort(kind="stable")]
    return X.take(order, axis=0), time[order], event[order], strata[order]


@kernel
def _risk_sets(X: np.ndarray, time: np.ndarray, event: np.ndarray, stratum: np.ndarray, efron: bool) -> tuple:
    """With the covariates' centre and spread. Rows that tie are rearranged so that their events come last."""
    n = len(time)
    time_start = np.empty(n, np.int64)
    first = np.empty(count(event), np.int64)
    stop = np.empty(len(first), np.int64)
    gone = np.empty(len(first))
    start = end = seen = 0
    while start < n:
        censored_end = start
        while end < n and (end == start or (time[end] == time[start] and stratum[end] == stratum[start])):
            time_start[end] = start
            if not event[end]:
                _swap(X, event, end, censored_end)
                censored_end += 1
            end += 1
        for earlier in range(end - censored_end):
            first[seen] = censored_end
            stop[seen] = end
            gone[seen] = earlier / (end - censored_end) if efron and earlier else 0.0
            seen += 1
        start = end
    columns, centre, spread = standardised_columns(X)
    return _RiskSets(columns, event, stratum, time_start, first, stop, gone), centre, spread


@step
def _swap(X: np.ndarray, event: np.ndarray, i: int, k: int) -> None:
    event[i], event[k] = event[k], event[i]
    for j in range(X.shape[1]):
        X[i, j], X[k, j] = X[k, j], X[i, j]


@kernel
def _fit(X: np.ndarray, time: np.ndarray, event: np.ndarray, stratum: np.ndarray, efron: bool, ridge: float) -> tuple:
    sets, centre, spread = _risk_sets(X, time, event, stratum, efron)
    p = len(centre)
    negligible = 1e-11 * max(len(sets.first), 1)
    beta = np.zeros(p)
    log_likelihood, score, information, hazards, shifts = _derivatives(sets, beta, ridge)
    factor, estimable = cholesky(information, negligible, all_terms(p))
    informed = estimable
    move = solve(factor, score)
    converged = False
    for _ in range(MAX_STEPS):
        before = log_likelihood
        settled = TOLERANCE * max(abs(before), 1.0)
        origin = beta.copy()
        for halving in range(MAX_HALVINGS):
            for j in range(p):
                beta[j] = origin[j] + move[j] * 0.5**halving
            log_likelihood, score, information, hazards, shifts = _derivatives(sets, beta, ridge)
            if log_likelihood >= before - settled:
                break
        factor, informed = cholesky(information, negligible, estimable)
        move = solve(factor, score)
        converged = log_likelihood - before <= settled
        if converged:
            break
    # Under separation the likelihood is flat but Newton's step is not small, or the curvature has vanished.
    separated = _reach(sets.columns, move) > LARGE_STEP or count(informed) < count(estimable)

    covariance = inverse(factor)
    errors = np.empty(p)
    for j in range(p):
        beta[j] /= spread[j]
        for k in range(p):
            covariance[j, k] /= spread[j] * spread[k]
        errors[j] = np.sqrt(covariance[j, j]) if informed[j] else np.inf
    times, log_steps = _baseline(sets, time, hazards, shifts)
    estimates = (beta, errors, covariance, centre, log_likelihood, converged, separated, times, log_steps)
    return estimates, len(sets.first), count(estimable) < p


@step
def _reach(columns: np.ndarray, move: np.ndarray) -> float:
    """The range of the changes that a move would make in the linear predictors."""
    change = np.empty(columns.shape[1])
    combine_rows(move, columns, change)
    lowest = highest = change[0]
    for value in change:
        lowest = min(lowest, value)
        highest = max(highest, value)
    return highest - lowest


@step
def _baseline(sets: _RiskSets, time: np.ndarray, hazards: np.ndarray, shifts: np.ndarray) -> tuple:
    """The first stratum's distinct event times, ascending, and the logarithm of the baseline's step at each."""
    times = np.empty(len(hazards))
    log_steps = np.empty(len(hazards))
    found = 0
    hazard = 0.0
    for e in range(len(hazards) - 1, -1, -1):
        row = sets.first[e]
        hazard += hazards[e]
        if e == 0 or sets.first[e - 1] != row:
            times[found] = time[row]
            log_steps[found] = np.log(hazard) - shifts[row]
            found += sets.stratum[row] == 0
            hazard = 0.0
    return times[:found], log_steps[:found]


@kernel
def _derivatives(sets: _RiskSets, beta: np.ndarray, ridge: float) -> tuple:
    """The log partial likelihood, score and information, each event's step of the baseline, and the rows' shifts.

    With E_i the expected events of row i, and z̄ the risk-weighted mean of z at each event,
    the score is Σ (δ_i − E_i) z_i and the information is Σ E_i z_i z_i' − Σ z̄ z̄'.
    """
    p, n = sets.columns.shape
    eta = np.empty(n)
    combine_rows(beta, sets.columns, eta)
    shifts, carried = _shifts(sets, eta)
    risk = np.empty(n)
    log_likelihood = -0.5 * ridge * dot(beta, beta)
    for i in range(n):
        risk[i] = exp(eta[i] - shifts[i])
        log_likelihood += (eta[i] - shifts[i]) * sets.event[i]

    running = np.zeros(n + 1)
    hazards = np.empty(len(sets.first))
    _sum_over_risk_sets(sets, carried, risk, running, hazards)
    log_likelihood -= log_product(hazards)
    minus_squares = np.empty(len(hazards))
    for e in range(len(hazards)):
        hazards[e] = 1 / hazards[e]
        minus_squares[e] = -hazards[e] * hazards[e]

    expected = _exposure(sets, carried, hazards)
    residual = np.empty(n)
    for i in range(n):
        expected[i] *= risk[i]
        residual[i] = sets.event[i] - expected[i]
    score = np.empty(p)
    information = np.zeros((p, p))
    moments = np.empty((p, len(hazards)))
    weighted = np.empty(n)
    for j in range(p):
        score[j] = row_dot(sets.columns, j, residual) - ridge * beta[j]
        information[j, j] = ridge
        for i in range(n):
            weighted[i] = risk[i] * sets.columns[j, i]
        _sum_over_risk_sets(sets, carried, weighted, running, moments[j])
    add_gram(information, sets.columns, expected)
    add_gram(information, moments, minus_squares)
    return log_likelihood, score, information, hazards, shifts


@step
def _shifts(sets: _RiskSets, eta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Risks are relative to e^shift, which follows the largest predictor so far, so that none overflows.

    A sum over the earlier rows is `carried` into each row's terms by a factor, which is 0 where a stratum starts.
    """
    shifts = np.empty(len(eta))
    carried = np.empty(len(eta))
    shift = eta[0]
    for i in range(len(eta)):
        is_new = i == 0 or sets.stratum[i] != sets.stratum[i - 1]
        carried[i] = 0.0 if is_new else 1.0
        shift = eta[i] if is_new else shift
        if eta[i] > shift + _HEADROOM:
            carried[sets.time_start[i]] *= np.exp(shift - eta[i])
            shift = eta[i]
            for tied in range(sets.time_start[i], i):
                shifts[tied] = shift
        shifts[i] = shift
    return shifts, carried


@step
def _sum_over_risk_sets(
    sets: _RiskSets, carried: np.ndarray, values: np.ndarray, running: np.ndarray, sums: np.ndarray
) -> None:
    """For each event. Efron's sum lies between those with and without the tied events."""
    so_far = 0.0
    for i in range(len(values)):
        so_far = so_far * carried[i] + values[i]
        running[i + 1] = so_far
    for e in range(len(sums)):
        sums[e] = running[sets.stop[e]]
        if sets.gone[e]:
            sums[e] += sets.gone[e] * (running[sets.first[e]] * carried[sets.first[e]] - sums[e])


@step
def _exposure(sets: _RiskSets, carried: np.ndarray, hazards: np.ndarray) -> np.ndarray:
    """The baseline hazard that each row has been exposed to."""
    exposure = np.zeros(len(carried))
    for e in range(len(hazards)):
        exposure[sets.stop[e] - 1] += (1 - sets.gone[e]) * hazards[e]
        if sets.gone[e] and sets.first[e]:
            exposure[sets.first[e] - 1] += sets.gone[e] * hazards[e] * carried[sets.first[e]]
    so_far = exposure[-1]
    for i in range(len(exposure) - 1, 0, -1):
        so_far = so_far * carried[i] + exposure[i - 1]
        exposure[i - 1] = so_far
    return exposure
