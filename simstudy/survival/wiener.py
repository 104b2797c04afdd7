"""The first time that a unit-variance Wiener process with drift μ, started at y > 0, reaches 0.

With A = (y + μt)/√t, B = (μt − y)/√t and the reflected mass P = e^{−2yμ} Φ(B), survival is S = Φ(A) − P.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from simstudy.compiled import kernel

_LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)


def log_survival(t: ArrayLike, y: ArrayLike, mu: ArrayLike) -> np.ndarray:
    """ln S(t), with the arguments broadcast."""
    arrays = np.broadcast_arrays(t, y, mu)
    return _log_survivals(*(np.array(a, float).ravel() for a in arrays)).reshape(arrays[0].shape)


@kernel
def _log_survivals(t: np.ndarray, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    values = np.zeros(len(t))
    for i in range(len(t)):
        if t[i] > 0:
            values[i] = _log_parts(t[i], y[i], mu[i])[0]
    return values


@kernel
def restricted_mean(horizon: float, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """E min(T, τ) = τ S(τ) − (y/μ) [Φ(−A) − P], which holds for either sign of μ."""
    means, root = np.empty(len(y)), math.sqrt(horizon)
    for i in range(len(y)):
        drift = mu[i] if abs(mu[i]) * root > 1e-8 else 1e-8 / root  # the formula is 0/0 at μ = 0
        reflected = math.exp(_log_reflected(horizon, y[i], drift))
        below = 0.5 * math.erfc((y[i] + drift * horizon) / root / math.sqrt(2))
        mean = horizon * (1 - below - reflected) - y[i] / drift * (below - reflected)
        means[i] = min(max(mean, 0.0), horizon)
    return means


@kernel
def likelihood(Z: np.ndarray, t: np.ndarray, event: np.ndarray, theta: np.ndarray) -> tuple:
    """The log-likelihood, score and information of θ = (γ, β), where ln y = Zγ and μ = Zβ.

    It leaves out each event's −½ ln(2πt³), which does not involve θ.
    """
    n, p = Z.shape
    log_y, drift = Z @ theta[:p], Z @ theta[p:]
    total, score = 0.0, np.zeros(2 * p)
    curvature = np.empty((n, 3 * p))
    for i in range(n):
        y, mu = math.exp(log_y[i]), drift[i]
        if event[i]:
            distance = y + mu * t[i]
            total += log_y[i] - distance**2 / (2 * t[i])
            d_y, d_mu = 1 / y - distance / t[i], -distance
            d_yy, d_ymu, d_mumu = -1 / y**2 - 1 / t[i], -1.0, -t[i]
        else:
            value, d_y, d_mu, d_yy, d_ymu, d_mumu = _censored_term(t[i], y, mu)
            total += value
        for j in range(p):
            score[j] += y * d_y * Z[i, j]
            score[p + j] += d_mu * Z[i, j]
            curvature[i, j] = -(y * d_y + y**2 * d_yy) * Z[i, j]
            curvature[i, p + j] = -y * d_ymu * Z[i, j]
            curvature[i, 2 * p + j] = -d_mumu * Z[i, j]
    blocks = Z.T @ curvature
    return total, score, np.vstack((blocks[:, : 2 * p], blocks[:, p:]))


@kernel
def _censored_term(t: float, y: float, mu: float) -> tuple:
    """ln S with its first and second derivatives in y and μ. P and the density φ(A) are relative to S."""
    log_s, log_p = _log_parts(t, y, mu)
    root = math.sqrt(t)
    a = (y + mu * t) / root
    density, p = math.exp(-0.5 * a**2 - _LOG_ROOT_2PI - log_s), math.exp(log_p - log_s)
    p_y, p_mu = -2 * mu * p - density / root, -2 * y * p + root * density
    d_y, d_mu = 2 * density / root + 2 * mu * p, 2 * y * p
    d_yy = -2 * a * density / t + 2 * mu * p_y - d_y**2
    return log_s, d_y, d_mu, d_yy, 2 * p + 2 * y * p_y - d_y * d_mu, 2 * y * p_mu - d_mu**2


@kernel
def _log_parts(t: float, y: float, mu: float) -> tuple[float, float]:
    """ln S and ln P."""
    log_above, log_p = _log_normal_cdf((y + mu * t) / math.sqrt(t)), _log_reflected(t, y, mu)
    gap = min(log_p - log_above, -1e-300)
    return log_above + (math.log(-math.expm1(gap)) if gap > -1 else math.log1p(-math.exp(gap))), log_p


@kernel
def _log_reflected(t: float, y: float, mu: float) -> float:
    return -2 * y * mu + _log_normal_cdf((mu * t - y) / math.sqrt(t))


@kernel
def _log_normal_cdf(x: float) -> float:
    if x > 0:
        return math.log1p(-0.5 * math.erfc(x / math.sqrt(2)))
    if x > -35:
        return math.log(0.5 * math.erfc(-x / math.sqrt(2)))
    u = 1 / x**2  # erfc underflows here, and the asymptotic series is exact to rounding
    return -0.5 * x**2 - math.log(-x) - _LOG_ROOT_2PI + math.log1p(u * (-1 + u * (3 + u * (-15 + 105 * u))))
