"""The standard normal law, for kernels."""

import math

from simstudy.compiled import step

_LOG_ROOT_2PI = 0.5 * math.log(2 * math.pi)
_ROOT_HALF = math.sqrt(0.5)
FAR_TAIL = -35  # below which the distribution function nears underflow


@step
def log_density(x: float) -> float:
    return -0.5 * x * x - _LOG_ROOT_2PI


@step
def cdf(x: float) -> float:
    return 0.5 * math.erfc(-x * _ROOT_HALF)


@step
def log_cdf(x: float) -> float:
    if x > 0:
        return math.log1p(-cdf(-x))
    if x > FAR_TAIL:
        return math.log(cdf(x))
    u = 1 / (x * x)  # erfc underflows here, and the asymptotic series is exact to rounding
    return log_density(x) - math.log(-x) + math.log1p(u * (-1 + u * (3 + u * (-15 + 105 * u))))
