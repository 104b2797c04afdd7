"""The law of one covariate."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from simstudy.errors import InputError, UnknownNameError, check_keys
from simstudy.scenarios.expressions import Values, number

ROLE_KEYS = ("hidden", "per")
_EDGE = 1e-16
_RESOLUTION = 1e-10  # of an interpolated quantile, as a probability
_WITH_OWN_SEARCH = ("skewnorm", "invgauss", "wald", "nct")  # their `_ppf` looks like a formula, but finds roots
_COMMON_FAMILIES = ("norm", "uniform", "bernoulli", "lognorm", "gamma", "poisson")


class Margin(Protocol):
    discrete: bool

    def quantile(self, u: np.ndarray) -> np.ndarray: ...

    def cdf_limits(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """P(X < x) and P(X ≤ x)."""


class Categorical:
    discrete = True

    def __init__(self, name: str, config: dict[str, Any], parameters: Values) -> None:
        check_keys(f"key (in covariate '{name}')", config, ("levels", "probabilities", *ROLE_KEYS))
        levels = check_levels(f"'{name}'", config["levels"])
        shares = [number(p, parameters) for p in config.get("probabilities", [1 / len(levels)] * len(levels))]
        if len(shares) != len(levels) or min(shares) < 0 or abs(sum(shares) - 1) > 1e-6:
            raise InputError(f"Covariate '{name}' needs one probability for each level, and they must sum to 1.")
        self._labels = np.array(levels)
        self._edges = np.cumsum([0, *shares])

    def quantile(self, u: np.ndarray) -> np.ndarray:
        return self._labels[np.searchsorted(self._edges[1:-1], u)]

    def cdf_limits(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        index = (values[:, None] == self._labels).argmax(axis=1)
        return self._edges[index], self._edges[index + 1]


def check_levels(owner: str, levels: Any) -> list[Any]:
    if not isinstance(levels, list) or len(set(map(str, levels))) != len(levels) or len(levels) < 2:
        raise InputError(f"There must be a list of two or more distinct levels for {owner}.")
    if len({isinstance(level, str) for level in levels}) > 1 or any(isinstance(level, bool) for level in levels):
        raise InputError(f"The levels of {owner} must be all text or all numbers. Put yes and no in quotes.")
    return levels


class Distribution:
    """Any family of scipy.stats."""

    def __init__(self, name: str, config: dict[str, Any], parameters: Values) -> None:
        from scipy import stats

        self._family = _family(name, config.get("distribution"))
        self.discrete = isinstance(self._family, stats.rv_discrete)
        shapes = self._family.shapes.replace(" ", "").split(",") if self._family.shapes else []
        keys = [*shapes, "loc"] if self.discrete else [*shapes, "loc", "scale"]
        check_keys(f"key (in covariate '{name}')", config, ["distribution", *keys, *ROLE_KEYS])
        missing = [shape for shape in shapes if shape not in config]
        if missing:
            raise InputError(f"Covariate '{name}' needs {', '.join(missing)} for the {self._family.name} distribution.")
        self._arguments = {key: number(config[key], parameters) for key in keys if key in config}
        if not np.isfinite(self._family.ppf(0.5, **self._arguments)):
            raise InputError(
                f"Covariate '{name}' has values that the {self._family.name} distribution forbids: {self._arguments}."
            )

    def quantile(self, u: np.ndarray) -> np.ndarray:
        return _quantile_function(self._family, **self._arguments)(u.clip(_EDGE, 1 - _EDGE))

    def cdf_limits(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self._family.cdf(values - self.discrete, **self._arguments), self._family.cdf(values, **self._arguments)


@lru_cache(64)
def _quantile_function(family: Any, **arguments: float) -> Callable[[np.ndarray], np.ndarray]:
    """Where scipy has no formula, it finds a root for each value. An interpolant is far faster."""
    from scipy import stats
    from scipy.stats.sampling import NumericalInversePolynomial

    if isinstance(family, stats.rv_discrete):
        # Shifted by a fraction and back, a whole number may fall just short of itself.
        unshifted = family(**arguments | {"loc": 0})
        return lambda u: _discrete_quantiles(unshifted, u) + arguments.get("loc", 0)
    law = family(**arguments)
    finds_roots = type(family)._ppf is stats.rv_continuous._ppf or family.name in _WITH_OWN_SEARCH
    if not finds_roots or family is stats.vonmises:  # whose density repeats for ever
        return law.ppf
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of underflow far in the tails
        return NumericalInversePolynomial(law, center=law.median(), u_resolution=_RESOLUTION).ppf


def _discrete_quantiles(law: Any, u: np.ndarray) -> np.ndarray:
    """scipy searches afresh for each value, so it is asked only where they are too spread out to share a table."""
    if not u.size:
        return u
    lowest, highest = law.ppf([u.min(), u.max()])
    if not highest - lowest < u.size:
        return law.ppf(u)
    below_highest = np.arange(lowest, highest)
    return lowest + np.searchsorted(law.cdf(below_highest), u)


def _family(covariate: str, name: Any) -> Any:
    from scipy import stats

    kinds = (stats.rv_continuous, stats.rv_discrete)
    family = getattr(stats, str(name), None)
    if not isinstance(family, kinds):
        families = [key for key in dir(stats) if isinstance(getattr(stats, key), kinds)]
        families.sort(key=lambda key: key not in _COMMON_FAMILIES)
        raise UnknownNameError.among(f"scipy.stats distribution (of '{covariate}')", name, families)
    return family
