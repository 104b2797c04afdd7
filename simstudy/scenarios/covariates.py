"""The joint law of a scenario's covariates: any margins, joined by a Gaussian copula."""

import keyword
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from simstudy.errors import InputError, UnknownNameError, check_choice, check_keys
from simstudy.scenarios.expressions import Expression, Values, parse_terms

MAX_COVARIATES = 1_000
RESERVED = ("a", "treated", "time", "event", "pi")

Quantile = Callable[[np.ndarray], np.ndarray]


class Covariates:
    """Turns independent uniforms into named columns."""

    def __init__(self, config: Any, correlation: Any, parameters: Values) -> None:
        if not isinstance(config, dict) or not config:
            raise InputError("A scenario needs covariates, such as `x1: {distribution: norm}`.")
        self.names: list[str] = []
        self.levels: dict[str, list[Any]] = {}
        self._margins: list[tuple[slice, Quantile]] = []
        for key, margin in config.items():
            names = [term.text for term in parse_terms([key])]
            for name in names:
                if (
                    not name.isidentifier()
                    or keyword.iskeyword(name)
                    or name in (*RESERVED, *self.names, *parameters)
                ):
                    raise InputError(
                        f"'{name}' cannot name a covariate: it is taken, or is not a plain word."
                    )
            margin = {"distribution": margin} if isinstance(margin, str) else margin
            if not isinstance(margin, dict):
                raise InputError(
                    f"Covariate '{key}' needs a `distribution`, or `levels` if it is categorical."
                )
            if "levels" in margin:
                quantile = _categorical(key, margin, parameters)
                self.levels |= dict.fromkeys(names, margin["levels"])
            else:
                quantile = _distribution(key, margin, parameters)
            self._margins.append((slice(len(self.names), len(self.names) + len(names)), quantile))
            self.names += names
            if len(self.names) > MAX_COVARIATES:
                raise InputError(f"A scenario has at most {MAX_COVARIATES:,} covariates.")
        self._mixing = None if correlation is None else self._factor(correlation, parameters)

    def from_uniforms(self, uniforms: np.ndarray) -> dict[str, np.ndarray]:
        """`uniforms` has a row for each covariate and a column for each subject."""
        if self._mixing is not None:
            uniforms = special.ndtr(self._mixing @ special.ndtri(uniforms))
        columns = (column for rows, quantile in self._margins for column in quantile(uniforms[rows]))
        return dict(zip(self.names, columns))

    def encode(self, columns: Values) -> dict[str, np.ndarray]:
        """Numeric columns: a categorical covariate becomes an indicator of each level but the first."""
        encoded: dict[str, np.ndarray] = {}
        for name in self.names:
            if name in self.levels:
                encoded |= {
                    f"{name}_{level}": 1.0 * (columns[name] == level) for level in self.levels[name][1:]
                }
            else:
                encoded[name] = columns[name]
        return encoded

    def matrix(self, columns: Values) -> np.ndarray:
        """The encoded columns side by side."""
        return np.array(list(self.encode(columns).values()), float).T.copy()

    def decode(self, X: np.ndarray) -> dict[str, np.ndarray]:
        """The named columns that `matrix` made X from."""
        columns, start = {}, 0
        for name in self.names:
            if name in self.levels:
                steps = np.arange(1, len(self.levels[name]))
                columns[name] = np.array(self.levels[name])[(X[:, start + steps - 1] @ steps).astype(int)]
                start += len(steps)
            else:
                columns[name] = X[:, start]
                start += 1
        return columns

    def _factor(self, correlation: Any, parameters: Values) -> np.ndarray:
        if isinstance(correlation, list):
            matrix = np.eye(len(self.names))
            for entry in correlation:
                if not isinstance(entry, list) or len(entry) != 3:
                    raise InputError(
                        f"A correlation is one number, or a list of [name, name, value]; got {entry}."
                    )
                for name in entry[:2]:
                    check_choice("covariate (in correlation)", name, self.names)
                i, j = map(self.names.index, entry[:2])
                matrix[i, j] = matrix[j, i] = number(entry[2], parameters)
        else:
            matrix = np.full((len(self.names),) * 2, number(correlation, parameters))
        np.fill_diagonal(matrix, 1)
        try:
            return np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise InputError("The correlations are impossible together: not positive definite.") from None


def number(source: Any, parameters: Values) -> float:
    """A number, or an expression in the scenario's parameters."""
    expression = Expression(source)
    expression.check_names(parameters)
    value = expression(parameters)
    if isinstance(value, str) or not np.isfinite(value):
        raise InputError(f"'{source}' is not a finite number.")
    return float(value)


def _categorical(name: str, margin: dict[str, Any], parameters: Values) -> Quantile:
    check_keys(f"key (in covariate '{name}')", margin, ("levels", "probabilities"))
    levels = margin["levels"]
    if not isinstance(levels, list) or len(set(map(str, levels))) != len(levels) or len(levels) < 2:
        raise InputError(f"Covariate '{name}' needs a list of two or more distinct levels.")
    if len({isinstance(level, str) for level in levels}) > 1 or any(
        isinstance(level, bool) for level in levels
    ):
        raise InputError(f"The levels of '{name}' must be all text or all numbers. Put yes and no in quotes.")
    shares = [number(p, parameters) for p in margin.get("probabilities", [1 / len(levels)] * len(levels))]
    if len(shares) != len(levels) or min(shares) < 0 or abs(sum(shares) - 1) > 1e-6:
        raise InputError(f"Covariate '{name}' needs one probability for each level, and they must sum to 1.")
    labels, edges = np.array(levels), np.cumsum(shares)[:-1]
    return lambda u: labels[np.searchsorted(edges, u)]


def _distribution(name: str, margin: dict[str, Any], parameters: Values) -> Quantile:
    from scipy import stats

    family = getattr(stats, str(margin.get("distribution")), None)
    kinds = (stats.rv_continuous, stats.rv_discrete)
    if not isinstance(family, kinds):
        families = [key for key in dir(stats) if isinstance(getattr(stats, key), kinds)]
        families.sort(
            key=lambda key: key not in ("norm", "uniform", "bernoulli", "lognorm", "gamma", "poisson")
        )
        raise UnknownNameError.among(
            f"scipy.stats distribution (of '{name}')", margin.get("distribution"), families
        )
    shapes = family.shapes.replace(" ", "").split(",") if family.shapes else []
    scales = ["loc", "scale"] if isinstance(family, stats.rv_continuous) else ["loc"]
    check_keys(f"key (in covariate '{name}')", margin, ["distribution", *shapes, *scales])
    if missing := [shape for shape in shapes if shape not in margin]:
        raise InputError(f"Covariate '{name}' needs {', '.join(missing)} for the {family.name} distribution.")
    arguments = {key: number(value, parameters) for key, value in margin.items() if key != "distribution"}
    if not np.isfinite(family.ppf(0.5, **arguments)):
        raise InputError(
            f"Covariate '{name}' has values that the {family.name} distribution forbids: {arguments}."
        )
    loc, scale = arguments.get("loc", 0), arguments.get("scale", 1)

    def quantile(u: np.ndarray) -> np.ndarray:
        # `_ppf` is what each family defines. The public `ppf` checks its arguments anew, which costs more than a fit.
        points = u.clip(1e-16, 1 - 1e-16).ravel()
        standard = family._ppf(points, *(np.full(u.size, arguments[shape]) for shape in shapes))
        return loc + scale * np.asarray(standard, float).reshape(u.shape)

    return quantile
