"""Performance measures and their Monte Carlo errors, as in Morris, White and Crowther (2019, table 6).

Each is a function of one method's results. It gives None if they lack what it needs.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from simstudy.evaluation.intervals import (
    LEVEL,
    Z_95,
    Interval,
    binomial_interval,
    count,
    mean_and_error,
    t_interval,
)
from simstudy.fits.table import Fits


@dataclass(frozen=True)
class Series:
    """One result in each replicate, with whatever is known about it."""

    values: np.ndarray
    truth: float = np.nan
    se: np.ndarray | None = None
    limits: tuple[np.ndarray, np.ndarray] | None = None
    is_proportion: bool = False
    alpha: float = 0.05
    reference: np.ndarray | None = None  # another method's results on the same samples

    @classmethod
    def of(cls, fits: Fits, name: str, truth: float = np.nan, alpha: float = 0.05) -> "Series | None":
        values = fits.measure(name)
        output = fits.outputs.get(name)
        if values is None or output is None:
            return None if values is None else cls(values, truth)
        limits = None
        if output.lower or output.upper:  # one limit alone is a one-sided interval
            endless = np.full(len(values), np.inf)
            limits = (fits.values.get(output.lower or "", -endless), fits.values.get(output.upper or "", endless))
        return cls(values, truth, fits.values.get(output.se or ""), limits, output.kind == "proportion", alpha)

    def intervals(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The given limits, or else the estimate ± 1.96 standard errors."""
        if self.limits is None and self.se is not None:
            return self.values - Z_95 * self.se, self.values + Z_95 * self.se
        return self.limits


class Statistic(NamedTuple):
    """`influence` has a value for each replicate. Its mean is the estimate, so it lets methods be compared in pairs."""

    estimate: float
    mcse: float
    influence: np.ndarray
    is_proportion: bool = False

    def interval(self, level: float = LEVEL) -> Interval:
        return (binomial_interval if self.is_proportion else t_interval)(self.influence, level)


def _mean_of(x: np.ndarray) -> Statistic:
    mean, _, error = mean_and_error(x)
    return Statistic(mean, error, x)


def _proportion(x: np.ndarray) -> Statistic:
    p = mean_and_error(x)[0]
    return Statistic(p, (p * (1 - p) / max(count(x), 1)) ** 0.5, x, True)


def _transformed(statistic: Statistic, estimate: float, slope: float) -> Statistic:
    """A smooth function of a statistic, given its value and derivative there (the delta method)."""
    influence = estimate + slope * (statistic.influence - statistic.estimate)
    return Statistic(estimate, abs(slope) * statistic.mcse, influence)


def _root(statistic: Statistic) -> Statistic:
    root = statistic.estimate**0.5
    return _transformed(statistic, root, 0.5 / root if root else 0.0)


def _less_truth(statistic: Statistic, series: Series) -> Statistic | None:
    return None if np.isnan(series.truth) else _transformed(statistic, statistic.estimate - series.truth, 1)


def _absolute(statistic: Statistic | None) -> Statistic | None:
    return statistic and _transformed(statistic, abs(statistic.estimate), -1 if statistic.estimate < 0 else 1)


def mean(series: Series) -> Statistic:
    return _mean_of(series.values)._replace(is_proportion=series.is_proportion)


def median(series: Series) -> Statistic:
    """Its error comes from the order statistics that bound its 95% interval."""
    x = series.values
    if not count(x) or np.isinf(x).any():
        return _mean_of(x)
    reach = min(Z_95 / 2 / count(x) ** 0.5, 0.5)
    low, middle, high = np.quantile(x[~np.isnan(x)], [0.5 - reach, 0.5, 0.5 + reach]).tolist()
    inverse_density = (high - low) / (2 * reach)
    sides = np.sign(x - middle)
    return Statistic(
        middle, inverse_density / 2 / count(x) ** 0.5, middle + inverse_density / 2 * (sides - np.nanmean(sides))
    )


def sd(series: Series) -> Statistic:
    """The empirical standard error."""
    centre, spread, _ = mean_and_error(series.values)
    squares = (series.values - centre) ** 2
    influence = spread + (squares - mean_and_error(squares)[0]) / (2 * spread or 1)
    return Statistic(spread, spread / (2 * max(count(series.values) - 1, 1)) ** 0.5, influence)


def bias(series: Series) -> Statistic | None:
    return _less_truth(mean(series), series)


def median_bias(series: Series) -> Statistic | None:
    return _less_truth(median(series), series)


def relative_bias(series: Series) -> Statistic | None:
    """The bias as a share of the truth."""
    found = bias(series)
    return _transformed(found, found.estimate / series.truth, 1 / series.truth) if found and series.truth else None


def mse(series: Series) -> Statistic | None:
    return None if np.isnan(series.truth) else _mean_of((series.values - series.truth) ** 2)


def rmse(series: Series) -> Statistic | None:
    squared = mse(series)
    return squared and _root(squared)


def mean_variance(series: Series) -> Statistic | None:
    return None if series.se is None else _mean_of(series.se**2)


def median_variance(series: Series) -> Statistic | None:
    return None if series.se is None else median(Series(series.se**2))


def model_se(series: Series) -> Statistic | None:
    variance = mean_variance(series)
    return variance and _root(variance)


def se_error(series: Series) -> Statistic | None:
    """By how many percent the model's standard error exceeds the empirical one."""
    model = model_se(series)
    empirical = sd(series)
    if model is None or not model.estimate > 0 or not empirical.estimate > 0:
        return None
    ratio = model.estimate / empirical.estimate
    error = ratio * np.hypot(model.mcse / model.estimate, empirical.mcse / empirical.estimate)
    influence = ratio * (1 + model.influence / model.estimate - empirical.influence / empirical.estimate)
    return Statistic(100 * (ratio - 1), 100 * error, 100 * (influence - 1))


def relative_precision(series: Series) -> Statistic | None:
    """By how many percent the method is more precise than the reference."""
    if series.reference is None:
        return None
    both = np.where(np.isnan(series.values + series.reference), np.nan, [series.values, series.reference])
    own, other = (sd(Series(x)) for x in both)
    if not own.estimate > 0 or not other.estimate > 0:
        return None
    ratio = (other.estimate / own.estimate) ** 2
    correlation = np.corrcoef(both[:, ~np.isnan(both[0])])[0, 1]
    error = 2 * ratio * (max(1 - correlation**2, 0) / (count(both[0]) - 1)) ** 0.5
    influence = ratio * (1 + 2 * other.influence / other.estimate - 2 * own.influence / own.estimate)
    return Statistic(100 * (ratio - 1), 100 * error, 100 * (influence - 1))


def coverage(series: Series) -> Statistic | None:
    """Among the replicates that have an interval."""
    limits = series.intervals()
    if limits is None or np.isnan(series.truth):
        return None
    lower, upper = limits
    covered = (lower <= series.truth) & (series.truth <= upper)
    return _proportion(np.where(np.isnan(lower) | np.isnan(upper), np.nan, covered))


def coverage_debiased(series: Series) -> Statistic | None:
    """The coverage of the estimates' own mean."""
    return coverage(replace(series, truth=mean_and_error(series.values)[0]))


def reject(series: Series) -> Statistic | None:
    """How often Wald's two-sided test rejects a true value of 0."""
    if series.se is None:
        return None
    excess = np.abs(series.values) - ndtri(1 - series.alpha / 2) * series.se
    return _proportion(np.where(np.isnan(excess), np.nan, excess >= 0))


Formula = Callable[[Series], Statistic | None]

SUMMARISED: dict[str, Formula] = {
    formula.__name__: formula
    for formula in (
        *(mean, sd, bias, rmse, coverage, median, relative_bias, mse, model_se, se_error),
        *(coverage_debiased, reject, relative_precision, mean_variance, median_variance),
    )
}
STATISTICS: dict[str, Formula] = SUMMARISED | {
    "absolute_bias": lambda series: _absolute(bias(series)),
    "median_bias": median_bias,
    "absolute_median_bias": lambda series: _absolute(median_bias(series)),
}


def compute(name: str, series: Series) -> Statistic | None:
    """An infinite standard error is a result too, so arithmetic with it is no cause for a warning."""
    with np.errstate(all="ignore"):
        return STATISTICS[name](series)
