"""The papers' methods on the usual stack: lifelines or scikit-survival, SVC, scipy.optimize and plain numpy.

It shares work as a careful author would: each working model and kernel matrix is computed once a sample.
"""

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.exceptions import ConvergenceError
from scipy import optimize, special
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv


def lifelines_cox(X, time, event, ridge=0.0):
    data = pd.DataFrame(X).rename(columns=str).assign(time=time, event=event)
    return CoxPHFitter(penalizer=ridge / len(X)).fit(data, "time", "event").params_.to_numpy()


def sksurv_cox(X, time, event, ridge=0.0):
    model = CoxPHSurvivalAnalysis(alpha=ridge, ties="efron", n_iter=50, tol=1e-9)
    return model.fit(X, Surv.from_arrays(event, time)).coef_


def cox(fitter, X, time, event):
    """Both libraries raise on some separated samples, which a small ridge then rescues."""
    try:
        return fitter(X, time, event)
    except (ConvergenceError, ValueError, np.linalg.LinAlgError):
        return fitter(X, time, event, ridge=0.01)


def risk_table(time, event):
    """The distinct times, each row's place among them, the numbers at risk and failing, and Ĝ(t−)."""
    times, place, counts = np.unique(time, return_inverse=True, return_counts=True)
    at_risk, deaths = np.cumsum(counts[::-1])[::-1], np.bincount(place, event)
    uncensored = np.cumprod(np.r_[1, (1 - (counts - deaths) / np.maximum(at_risk - deaths, 1))[:-1]])
    return times, place, at_risk, deaths, uncensored


def breslow(eta, time, event):
    """Each row's risk, and the cumulative baseline at each distinct time."""
    _, place, _, deaths, _ = risk_table(time, event)
    risk = np.exp(eta - eta.max())
    return risk, np.cumsum(deaths / np.cumsum(np.bincount(place, risk)[::-1])[::-1])


def cox_mean(eta, time, event):
    (risk, hazard), (times, _, _, deaths, _) = breslow(eta, time, event), risk_table(time, event)
    edges = np.r_[0, times[deaths > 0], times[-1]]
    return np.exp(np.outer(-risk, np.r_[0, hazard[deaths > 0]])) @ np.diff(edges)


def r2_l2(time, event, predicted):
    _, place, _, _, uncensored = risk_table(time, event)
    w = event / uncensored[place]
    fitted = np.polyval(np.polyfit(predicted, time, 1, w=np.sqrt(w)), predicted)
    error = w @ (time - fitted) ** 2
    return 1 - error / (w @ (time - np.average(time, weights=w)) ** 2), error / (w @ (time - predicted) ** 2)


def r2_sh(eta, time, event):
    """By its definition, one event time after another."""
    times, place, at_risk, deaths, uncensored = risk_table(time, event)
    risk, hazard = breslow(eta, time, event)
    marginal, losses = np.cumprod(1 - deaths / at_risk), np.zeros(2)
    own = np.maximum([np.exp(-risk * hazard[place]), marginal[place]], 1e-300)
    for k in np.flatnonzero(deaths):
        for j, S in enumerate((np.exp(-risk * hazard[k]), marginal[k])):
            q = S / own[j]
            loss = np.where(time > times[k], 1 - S, np.where(event, S, q * (1 - S) + (1 - q) * S))
            losses[j] += loss.sum() * deaths[k] / uncensored[k]
    return 1 - losses[0] / losses[1]


def r2_sph(risk, time, event):
    """By its definition, ranking each event within its risk set."""
    _, place, at_risk, deaths, uncensored = risk_table(time, event)
    total = 0.0
    for i in np.flatnonzero(event):
        others = risk[time >= time[i]]
        rank = np.count_nonzero(others > risk[i]) + (np.count_nonzero(others == risk[i]) + 1) / 2
        total += ((len(others) + 1) / 2 - rank) / uncensored[place[i]] ** 2
    return total / np.sum(deaths * (at_risk - deaths) / 2 / uncensored**2)


def misfit(residuals, event):
    times, _, at_risk, deaths, _ = risk_table(residuals, event)
    return np.sqrt(np.mean((np.exp(-np.cumsum(deaths / at_risk)) - np.exp(-times))[deaths > 0] ** 2))


def _passage(t, y, mu):
    """Φ(A), the reflected mass, and φ(A)."""
    a = (y + mu * t) / np.sqrt(t)
    reflected = np.exp(special.log_ndtr((mu * t - y) / np.sqrt(t)) - 2 * y * mu)
    return special.ndtr(a), reflected, np.exp(-(a**2) / 2) / np.sqrt(2 * np.pi)


def threshold(X, time, event):
    """Restricted means and Cox-Snell residuals, by BFGS with an analytic gradient on scaled data."""
    Z, unit = np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)]), time.mean()
    t, p = time / unit, Z.shape[1]

    def objective(theta):
        y, mu = np.exp(Z @ theta[:p]), Z @ theta[p:]
        distance = y + mu * t
        value, d_y, d_mu = np.log(y) - distance**2 / (2 * t), 1 / y - distance / t, -distance
        tc, yc, mc = t[~event], y[~event], mu[~event]
        above, reflected, density = _passage(tc, yc, mc)
        S = np.maximum(above - reflected, 1e-300)
        value[~event], d_mu[~event] = np.log(S), 2 * yc * reflected / S
        d_y[~event] = 2 * (density / np.sqrt(tc) + mc * reflected) / S
        return -value.mean(), -np.r_[(y * d_y) @ Z, d_mu @ Z] / len(t)

    theta = optimize.minimize(objective, -np.eye(2 * p)[p], jac=True, method="BFGS").x
    y, mu = np.exp(Z @ theta[:p]), Z @ theta[p:]
    above, reflected, _ = _passage(t.max(), y, mu)
    mean = t.max() * (above - reflected) - y / mu * (1 - above - reflected)
    return unit * mean, -np.log(np.maximum(np.subtract(*_passage(t, y, mu)[:2]), 1e-300))


def steps(eta, time, event):
    """The untied event times, and each row's Kalbfleisch-Prentice chance of surviving each."""
    order = np.argsort(time)
    risk = np.exp(np.maximum(eta - eta.max(), -300))
    later = np.r_[np.cumsum(risk[order][::-1])[::-1][1:], 1e-300][event[order]]
    failing = risk[order][event[order]]
    return time[order][event[order]], np.exp(np.outer(-risk, np.log1p(failing / later) / failing))


def inverse_censoring(eta, time, censored):
    """The censoring times, and 1/G for each row before and after each, held still from the row's own time."""
    times, q = steps(eta, time, censored)
    G = np.cumprod(np.column_stack([np.ones(len(time)), np.where(times < time[:, None], q, 1)]), axis=1)
    return times, 1 / np.maximum(G, 0.05)


def conditional_means(eta, time, event, horizon):
    times, q = steps(eta, time, event)
    m = np.full((len(times) + 1, len(time)), np.log(horizon))
    for k in reversed(range(len(times))):
        m[k] = (1 - q[:, k]) * np.log(times[k]) + q[:, k] * m[k + 1]
    return times, m.T


def doubly_robust(time, censored, survival, censoring):
    (event_times, m), (censoring_times, inverse) = survival, censoring
    V = np.where(censored, m[np.arange(len(time)), np.searchsorted(event_times, time, "right")], np.log(time))
    at_censorings = m[:, np.searchsorted(event_times, censoring_times, "right")]
    return V * inverse[:, -1] - (at_censorings * np.diff(inverse)).sum(axis=1)


def q_learning(X, a, g, w, folds, ridge):
    """The coefficients of A and XA. One eigendecomposition a fold serves all the penalties."""
    design, w = np.column_stack([X, a, X * a[:, None]]), w / w.mean()
    if not ridge:
        rows = np.column_stack([np.ones(len(a)), design]) * np.sqrt(w)[:, None]
        return np.linalg.lstsq(rows[w > 0], (g * np.sqrt(w))[w > 0])[0][-X.shape[1] - 1 :]
    Z, grid = design / design.std(axis=0), np.logspace(-4, 2, 13)

    def path(rows):
        centre, level = np.average(Z[rows], 0, w[rows]), np.average(g[rows], weights=w[rows])
        weighted = (Z[rows] - centre).T * w[rows]
        values, axes = np.linalg.eigh(weighted @ (Z[rows] - centre))
        theta = axes @ ((axes.T @ weighted @ g[rows])[:, None] / (values[:, None] + grid * rows.sum()))
        return theta, level + (Z - centre) @ theta

    errors = sum((w * (folds == k)) @ (path(folds != k)[1] - g[:, None]) ** 2 for k in range(5))
    return (path(folds >= 0)[0][:, errors.argmin()] / design.std(axis=0))[-X.shape[1] - 1 :]


def kernel_matrix(Z, kernel):
    """The matrix, its grid of costs and, if Gaussian, its bandwidth."""
    if kernel == "linear":
        return Z @ Z.T, 2.0 ** np.arange(-6, 5) / Z.shape[1], None
    distances = euclidean_distances(Z, squared=True)
    width = np.median(distances[np.triu_indices(len(Z), 1)])
    return np.exp(-distances / width), 2.0 ** np.arange(-4, 7), width


def tuned_svc(K, costs, signed_weights, folds):
    """The dual coefficients and intercept at the cost with the best held-out agreement."""
    y, w = np.sign(signed_weights), np.abs(signed_weights) / np.abs(signed_weights).mean()

    def fits(rows, costs):
        block = K[np.ix_(rows, rows)]
        for cost in costs:
            svc, dual = SVC(C=cost, kernel="precomputed", tol=1e-3), np.zeros(len(y))
            svc.fit(block, y[rows], w[rows])
            dual[rows[svc.support_]] = svc.dual_coef_[0]
            yield dual, svc.intercept_[0]

    agreement = np.zeros(len(costs))
    for fold in range(5):
        held = folds == fold
        block, credit = K[held], (y * w)[held]
        agreement += [credit @ (block @ dual + b > 0) for dual, b in fits(np.flatnonzero(~held & (w > 0)), costs)]
    return next(fits(np.flatnonzero(w > 0), [costs[agreement.round(7).argmax()]]))
