"""The first time that a unit-variance Wiener process with drift μ, started at y > 0, reaches 0.

With A = (y + μt)/√t, B = (μt − y)/√t and the reflected mass P = e^{−2yμ} Φ(B), survival is S = Φ(A) − P.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from simstudy.compiled import kernel, step
from simstudy.exponential import exp
from simstudy.loops import combine_rows, row_dot
from simstudy.survival.matrices import add_gram
from simstudy.survival.normal import FAR_TAIL, cdf, log_cdf, log_density


def log_survival(t: ArrayLike, y: ArrayLike, mu: ArrayLike) -> np.ndarray:
    """ln S(t), with the arguments broadcast."""
    arguments = np.empty((3, *np.broadcast(t, y, mu).shape))
    arguments[0] = t
    arguments[1] = y
    arguments[2] = mu
    return _log_survivals(*arguments.reshape(3, -1)).reshape(arguments.shape[1:])


@kernel
def _log_survivals(t: np.ndarray, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    values = np.zeros(len(t))
    for i in range(len(t)):
        if t[i] > 0:
            values[i] = _log_survival(t[i], y[i], mu[i])[0]
    return values


@kernel
def restricted_mean(horizon: float, y: np.ndarray, mu: np.ndarray) -> np.ndarray:
    """E min(T, τ) = τ S(τ) − (y/μ) [Φ(−A) − P], which holds for either sign of μ."""
    means, root = np.empty(len(y)), math.sqrt(horizon)
    for i in range(len(y)):
        drift = mu[i] if abs(mu[i]) * root > 1e-8 else 1e-8 / root  # the formula is 0/0 at μ = 0
        reflected = _reflected(horizon, y[i], drift)
        below = cdf(-(y[i] + drift * horizon) / root)
        mean = horizon * (1 - below - reflected) - y[i] / drift * (below - reflected)
        means[i] = min(max(mean, 0.0), horizon)
    return means


@kernel
def likelihood(data: tuple[np.ndarray, np.ndarray, np.ndarray], theta: np.ndarray) -> tuple:
    """The log-likelihood, score and information of θ = (γ, β), where ln y = γ·columns and μ = β·columns.

    It leaves out each event's −½ ln(2πt³), which does not involve θ.
    """
    columns, t, event = data
    p, n = columns.shape
    log_y = np.empty(n)
    drift = np.empty(n)
    combine_rows(theta[:p], columns, log_y)
    combine_rows(theta[p:], columns, drift)
    value = 0.0
    slopes = np.empty((2, n))  # in ln y and μ
    curvatures = np.empty((3, n))  # in ln y twice, in both, and in μ twice
    for i in range(n):
        y = exp(log_y[i])
        mu = drift[i]
        if event[i]:
            distance = y + mu * t[i]
            value += log_y[i] - distance * distance / (2 * t[i])
            d_y, d_mu = 1 / y - distance / t[i], -distance
            d_yy, d_ymu, d_mumu = -1 / (y * y) - 1 / t[i], -1.0, -t[i]
        else:
            log_s, d_y, d_mu, d_yy, d_ymu, d_mumu = _censored_term(t[i], y, mu)
            value += log_s
        slopes[0, i] = y * d_y
        slopes[1, i] = d_mu
        curvatures[0, i] = -y * (d_y + y * d_yy)
        curvatures[1, i] = -y * d_ymu
        curvatures[2, i] = -d_mumu
    blocks = np.zeros((3, p, p))
    for block in range(3):
        add_gram(blocks[block], columns, curvatures[block])
    score = np.empty(2 * p)
    information = np.empty((2 * p, 2 * p))
    for j in range(2 * p):
        score[j] = row_dot(columns, j % p, slopes[j // p])
        for k in range(2 * p):
            information[j, k] = blocks[j // p + k // p, j % p, k % p]
    return value, score, information


@step
def _censored_term(t: float, y: float, mu: float) -> tuple:
    """ln S with its first and second derivatives in y and μ. P and the density φ(A) are relative to S."""
    log_s, p = _log_survival(t, y, mu)
    root = math.sqrt(t)
    a = (y + mu * t) / root
    density = exp(log_density(a) - log_s)
    p_y, p_mu = -2 * mu * p - density / root, -2 * y * p + root * density
    d_y, d_mu = 2 * density / root + 2 * mu * p, 2 * y * p
    d_yy = -2 * a * density / t + 2 * mu * p_y - d_y**2
    return log_s, d_y, d_mu, d_yy, 2 * p + 2 * y * p_y - d_y * d_mu, 2 * y * p_mu - d_mu**2


@step
def _log_survival(t: float, y: float, mu: float) -> tuple[float, float]:
    """ln S, and P / S."""
    root = math.sqrt(t)
    a = (y + mu * t) / root
    if a > 0:
        p = _reflected(t, y, mu)
        failed = min(cdf(-a) + p, 1 - 1e-16)
        return math.log1p(-failed), p / (1 - failed)
    # Both terms may underflow, so P is taken as a share of Φ(A).
    log_above = log_cdf(a)
    gap = min(-2 * y * mu + log_cdf((mu * t - y) / root) - log_above, -1e-300)
    left = -math.expm1(gap)
    return log_above + math.log(left), math.exp(gap) / left


@step
def _reflected(t: float, y: float, mu: float) -> float:
    """P, whose first factor may overflow where its second underflows."""
    b = (mu * t - y) / math.sqrt(t)
    return exp(-2 * y * mu) * cdf(b) if b > FAR_TAIL else exp(-2 * y * mu + log_cdf(b))
