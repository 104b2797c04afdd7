"""Laws of a time to event. Each parameter is a number, or an array with a value for each row."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy import special

from simstudy.errors import InputError

Parameter = Any
_FAR = 1e30


class TimeLaw(ABC):
    """A law is a dataclass of parameters with a `cumulative_hazard`. Sampling and the truth follow from it.

    Each parameter is a number, or an array with a value for each row. `positive` names those that must be
    above zero.

    Examples
    --------
    >>> @dataclass
    ... class Rayleigh(TimeLaw):
    ...     scale: float
    ...     def cumulative_hazard(self, t):
    ...         return (t / self.scale) ** 2
    >>> Rayleigh(3).invert(np.array([4.0])).round(6).tolist()
    [6.0]
    """

    positive: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        """H(t), where the last axis of t runs over the rows."""

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        """The time at which H reaches `hazard`, or infinity if it never does. Override with a closed form."""
        # Bisect ln t down to 4e-6, and then interpolate.
        low = np.full(hazard.shape, -64.0)
        width = 128.0
        for _ in range(25):
            width /= 2
            low = low + width * (self.cumulative_hazard(np.exp(low + width)) < hazard)
        below, above = (self.cumulative_hazard(np.exp(end)) for end in (low, low + width))
        share = np.nan_to_num((hazard - below) / (above - below)).clip(0, 1)
        return np.where(low + width < 64, np.exp(low + share * width), np.inf)

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        """A time for each of n rows. Override it only to sample in another way than by `invert`."""
        return self.invert(rng.standard_exponential(n))

    def kinks(self) -> Sequence[Parameter]:
        """The times at which the hazard jumps, so that quadrature can stop there."""
        return ()


@dataclass(frozen=True)
class Weibull(TimeLaw):
    """H(t) = (t / scale)^shape × exp(log_hazard_ratio)."""

    shape: Parameter = 1.0
    scale: Parameter = 1.0
    log_hazard_ratio: Parameter = 0.0
    positive = ("shape", "scale")

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return np.exp(self.shape * np.log(t / self.scale) + self.log_hazard_ratio)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return self.scale * np.exp((np.log(hazard) - self.log_hazard_ratio) / self.shape)


@dataclass(frozen=True)
class Exponential(TimeLaw):
    """H(t) = rate × t × exp(log_hazard_ratio)."""

    rate: Parameter = 1.0
    log_hazard_ratio: Parameter = 0.0
    positive = ("rate",)

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return t * self.rate * np.exp(self.log_hazard_ratio)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return hazard / (self.rate * np.exp(self.log_hazard_ratio))


@dataclass(frozen=True)
class Gompertz(TimeLaw):
    """The hazard is rate × exp(shape × t + log_hazard_ratio). With a negative shape, some never fail."""

    shape: Parameter = 1.0
    rate: Parameter = 1.0
    log_hazard_ratio: Parameter = 0.0
    positive = ("rate",)

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return self.rate * np.exp(self.log_hazard_ratio) * t * special.exprel(self.shape * t)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        exponential = hazard / (self.rate * np.exp(self.log_hazard_ratio))
        growth = np.maximum(self.shape * exponential, -1)
        return np.where(growth == 0, exponential, np.log1p(growth) / self.shape)


@dataclass(frozen=True)
class PiecewiseExponential(TimeLaw):
    """The hazard is rates[k] × exp(log_hazard_ratio) between consecutive breaks, from 0 to infinity."""

    breaks: Sequence[Parameter]
    rates: Sequence[Parameter]
    log_hazard_ratio: Parameter = 0.0

    def __post_init__(self) -> None:
        lists = isinstance(self.breaks, list | tuple) and isinstance(self.rates, list | tuple)
        if not lists or len(self.rates) != len(self.breaks) + 1:
            raise InputError("A piecewise exponential law needs a list of breaks, and one more rate than breaks.")
        if any(np.any(rate < 0) or np.any(end <= start) for start, end, rate in self._pieces()):
            raise InputError("A piecewise exponential law needs positive, ascending breaks and no negative rate.")

    def _pieces(self) -> list[tuple[Parameter, Parameter, Parameter]]:
        ratio = np.exp(self.log_hazard_ratio)
        return list(zip([0.0, *self.breaks], [*self.breaks, np.inf], [rate * ratio for rate in self.rates]))

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return np.sum([rate * (np.clip(t, start, end) - start) + 0 * t for start, end, rate in self._pieces()], 0)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        time = np.zeros(hazard.shape)
        for start, end, rate in self._pieces():
            time = time + np.where(hazard > 0, np.minimum(hazard / rate, end - start), 0)
            hazard = hazard - rate * (end - start)
        return time

    def kinks(self) -> Sequence[Parameter]:
        return self.breaks


@dataclass(frozen=True)
class LogNormal(TimeLaw):
    """ln T = mu + sigma × N(0, 1)."""

    mu: Parameter = 0.0
    sigma: Parameter = 1.0
    positive = ("sigma",)

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return -special.log_ndtr((self.mu - np.log(t)) / self.sigma)

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return np.exp(self.mu - self.sigma * special.ndtri_exp(-hazard))


@dataclass(frozen=True)
class LogLogistic(TimeLaw):
    """S(t) = 1 / {1 + (t / scale)^shape}."""

    shape: Parameter = 1.0
    scale: Parameter = 1.0
    positive = ("shape", "scale")

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, self.shape * np.log(t / self.scale))

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return self.scale * np.expm1(hazard) ** (1 / self.shape)


@dataclass(frozen=True)
class InverseGaussian(TimeLaw):
    """The law with this mean and variance mean³ / shape."""

    mean: Parameter = 1.0
    shape: Parameter = 1.0
    positive = ("mean", "shape")

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        from simstudy.survival import wiener

        start = np.sqrt(self.shape)
        return -wiener.log_survival(t, start, -start / self.mean)

    def draw(self, rng: np.random.Generator, n: int) -> np.ndarray:
        return rng.wald(self.mean, self.shape, n)


@dataclass(frozen=True)
class Uniform(TimeLaw):
    """T is uniform from low to high."""

    high: Parameter
    low: Parameter = 0.0

    def __post_init__(self) -> None:
        if np.any(self.low < 0) or np.any(self.high <= self.low):
            raise InputError("A uniform law needs 0 ≤ low < high.")

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return -np.log1p(-np.clip((t - self.low) / (self.high - self.low), 0, 1))

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return self.low - (self.high - self.low) * np.expm1(-hazard)


@dataclass(frozen=True)
class Tabulated(TimeLaw):
    """A survival curve through the given points, starting from 1 at time 0.

    The hazard is constant between two times, and a time that is given twice makes a jump. After the last, the
    hazard is its average up to then.
    """

    times: Sequence[float]
    survival: Sequence[float]

    def __post_init__(self) -> None:
        if np.ndim(self.times) != 1 or np.shape(self.times) != np.shape(self.survival) or not len(self.times):
            raise InputError("A tabulated law needs a list of times, and a survival probability for each.")
        if (np.diff([0, *self.times]) < 0).any() or (np.diff([1, *self.survival, 0]) > 0).any() or not self.times[-1]:
            raise InputError("A tabulated law needs times that rise from 0, and survival that falls from 1 to 0.")

    def _points(self) -> tuple[np.ndarray, np.ndarray]:
        times = np.array([0, *self.times])
        hazard = -np.log(np.maximum([1, *self.survival], 1e-300))
        return np.append(times, _FAR * times[-1]), np.append(hazard, _FAR * hazard[-1])

    def cumulative_hazard(self, t: np.ndarray) -> np.ndarray:
        return np.interp(t, *self._points())

    def invert(self, hazard: np.ndarray) -> np.ndarray:
        return np.interp(hazard, *self._points()[::-1], right=np.inf)

    def kinks(self) -> Sequence[Parameter]:
        return np.unique(self.times).tolist()


LAWS: dict[str, type[TimeLaw]] = {
    "exponential": Exponential,
    "weibull": Weibull,
    "gompertz": Gompertz,
    "piecewise_exponential": PiecewiseExponential,
    "lognormal": LogNormal,
    "loglogistic": LogLogistic,
    "inverse_gaussian": InverseGaussian,
    "uniform": Uniform,
    "tabulated": Tabulated,
}
