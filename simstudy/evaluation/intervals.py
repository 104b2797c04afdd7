"""Monte Carlo intervals for a mean over replicates. A replicate that gave no value is NaN."""

from typing import NamedTuple

import numpy as np
from scipy import special

LEVEL = 0.95
Z_95 = float(special.ndtri(0.975))


class Interval(NamedTuple):
    estimate: float
    lower: float
    upper: float


def mean_and_error(x: np.ndarray) -> tuple[float, float, float]:
    """The mean, standard deviation and Monte Carlo standard error."""
    x = x[~np.isnan(x)]
    if len(x) < 2:
        return float(x[0]) if len(x) else np.nan, np.nan, np.nan
    with np.errstate(invalid="ignore", over="ignore"):
        mean = float(x.sum()) / len(x)
        deviations = x - mean
        sd = (float((deviations * deviations).sum()) / (len(x) - 1)) ** 0.5
    return mean, sd, sd / len(x) ** 0.5


def count(x: np.ndarray) -> int:
    return int(np.count_nonzero(~np.isnan(x)))


def t_interval(x: np.ndarray, level: float = LEVEL) -> Interval:
    mean, _, error = mean_and_error(x)
    margin = error * float(special.stdtrit(max(count(x) - 1, 1), (1 + level) / 2))
    return Interval(mean, mean - margin, mean + margin)


def binomial_interval(x: np.ndarray, level: float = LEVEL) -> Interval:
    """Clopper and Pearson's, for zeros and ones. It keeps its level however rare the event."""
    trials = count(x)
    hits = int(np.nansum(x))
    tail = (1 - level) / 2
    lower = special.betaincinv(hits, trials - hits + 1, tail) if hits else 0.0
    upper = special.betaincinv(hits + 1, trials - hits, 1 - tail) if hits < trials else 1.0
    return Interval(hits / trials, float(lower), float(upper)) if trials else Interval(np.nan, np.nan, np.nan)


def paired_binomial_interval(differences: np.ndarray, level: float = LEVEL) -> Interval:
    """Agresti and Min's, for differences of zeros and ones: half a pair is added to each of the four outcomes."""
    pairs = count(differences) + 2
    gains = np.count_nonzero(differences > 0) + 0.5
    losses = np.count_nonzero(differences < 0) + 0.5
    centre = (gains - losses) / pairs
    margin = special.ndtri((1 + level) / 2) * np.sqrt(gains + losses - pairs * centre**2) / pairs
    estimate = mean_and_error(differences)[0]
    return Interval(estimate, max(min(centre - margin, estimate), -1), min(max(centre + margin, estimate), 1))
