"""The first stage: who the subjects are. Covariates have any margins, joined by a Gaussian copula."""

import keyword
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from scipy import special

from simstudy.errors import InputError, check_choice, check_keys
from simstudy.scenarios.design_matrix import Covariates
from simstudy.scenarios.draws import Draws, sobol
from simstudy.scenarios.expressions import Values, number, parse_terms, whole_number
from simstudy.scenarios.margins import Categorical, Distribution, Margin
from simstudy.targets import typed

MAX_COVARIATES = 1_000
RESERVED = ("a", "treated", "time", "event", "pi")
_EDGE = 1e-12

Rows = Mapping[str, np.ndarray]  # columns to resample, in which text marks a category


class Population:
    """`names` holds every covariate, and `visible` those that are not hidden."""

    def __init__(self, config: dict[str, Any], parameters: Values, taken: Collection[str], rows: Rows) -> None:
        self._taken = {*RESERVED, *taken, *parameters}
        self.names: list[str] = []
        self.levels: dict[str, list[Any]] = {}
        self.hidden: list[str] = []
        self._shared: list[int] = []  # by the subjects of a cluster
        self._margins: list[tuple[slice, Margin]] = []
        self.cluster_size = None
        if config.get("clusters") is not None:
            check_keys("key (in clusters)", config["clusters"], ["size"])
            self.cluster_size = whole_number("A cluster's size", config["clusters"].get("size", 0), parameters)
        for key, margin in (config.get("covariates") or {}).items():
            self._add(str(key), {"distribution": margin} if isinstance(margin, str) else margin, parameters)
        self.drawn = len(self.names)
        self._correlation = _correlation(config.get("correlation"), self.names, parameters)
        self._mixing = None if self._correlation is None else _factor(self._correlation, self._shared)

        self._rows = rows
        for name, column in rows.items():
            self._name(name)
            if column.dtype.kind == "U":
                self.levels[name] = sorted(set(column.tolist()), key=str.casefold)
        names = [name for name in self.names if name not in self.hidden]
        self.visible = Covariates(names, {name: self.levels[name] for name in names if name in self.levels})

    def _add(self, key: str, config: Any, parameters: Values) -> None:
        if not isinstance(config, dict):
            raise InputError(f"Covariate '{key}' needs a `distribution`, or `levels` if it is categorical.")
        first = len(self.names)
        for term in parse_terms([key]):
            self._name(term.text)
        names = self.names[first:]
        margin = Categorical(key, config, parameters) if "levels" in config else Distribution(key, config, parameters)
        self._margins.append((slice(first, len(self.names)), margin))
        if "levels" in config:
            self.levels.update((name, config["levels"]) for name in names)
        if typed(f"hidden (in covariate '{key}')", config.get("hidden"), bool):
            self.hidden += names
        if per_cluster(f"Covariate '{key}'", config, self.cluster_size):
            self._shared += range(first, len(self.names))

    def _name(self, name: str) -> None:
        if not name.isidentifier() or keyword.iskeyword(name) or name in self._taken:
            raise InputError(f"'{name}' cannot name a covariate: it is taken, or is not a plain word.")
        if len(self.names) == MAX_COVARIATES:
            raise InputError(f"A scenario has at most {MAX_COVARIATES:,} covariates.")
        self.names.append(name)
        self._taken.add(name)

    def draw(self, uniforms: np.ndarray, draws: Draws) -> dict[str, np.ndarray]:
        """Every covariate's column, from uniforms of replicates × `drawn` × n."""
        if self._shared and not draws.independent:
            uniforms[:, self._shared] = uniforms[:, self._shared][..., self.cluster_starts(draws.n)]
        if self._mixing is not None:
            uniforms = special.ndtr(self._mixing @ special.ndtri(uniforms))
        columns = self._quantiles(uniforms.swapaxes(0, 1).reshape(self.drawn, draws.replicates * draws.n))
        if self._rows:
            available = len(next(iter(self._rows.values())))
            chosen = (draws.uniforms(1).ravel() * available).astype(int)
            columns |= {name: column[chosen] for name, column in self._rows.items()}
        return columns

    def _quantiles(self, uniforms: np.ndarray) -> dict[str, np.ndarray]:
        columns = (column for rows, margin in self._margins for column in margin.quantile(uniforms[rows]))
        return dict(zip(self.names, columns))

    def cluster_starts(self, n: int) -> np.ndarray:
        """For each subject, the first subject of their cluster."""
        return np.arange(n) - np.arange(n) % (self.cluster_size or 1)

    @property
    def shared(self) -> list[str]:
        """The covariates that are the same throughout a cluster."""
        return [self.names[j] for j in self._shared]

    @property
    def informative(self) -> list[str]:
        """The visible covariates that may say something about the hidden ones."""
        visible = [j for j in range(self.drawn) if self.names[j] not in self.hidden]
        hidden = [self.names.index(name) for name in self.hidden]
        if self._correlation is None or not self._correlation[np.ix_(visible, hidden)].any():
            return []
        return [self.names[j] for j in visible]

    def hidden_given(self, visible: Values, rows: int, points: int) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Weighted values of the hidden covariates for subjects with these visible ones, as rows × points.

        The copula's normal variables are taken in turn. A continuous covariate fixes its own, and a discrete one
        confines it to an interval; either way, the weight gains the chance of that.
        """
        given = self.informative
        order = [self.names.index(name) for name in (*given, *self.hidden)]
        correlation = np.eye(len(order)) if self._correlation is None else self._correlation[np.ix_(order, order)]
        factor = np.linalg.cholesky(correlation)
        uniforms = (np.floor(sobol(len(order), points) * points) + 0.5) / points
        normals = np.repeat(special.ndtri(uniforms)[:, None], rows, axis=1)
        weights = np.ones((rows, points))
        for j, name in enumerate(given):
            margin = self._margin(name)
            mean = np.tensordot(factor[j, :j], normals[:j], 1)
            limits = special.ndtri(np.clip(margin.cdf_limits(visible[name]), _EDGE, 1 - _EDGE))
            low, high = (limits[..., None] - mean) / factor[j, j]
            if margin.discrete:
                chance = special.ndtr(high) - special.ndtr(low)
                normals[j] = special.ndtri(np.clip(special.ndtr(low) + uniforms[j] * chance, _EDGE, 1 - _EDGE))
            else:
                chance = np.exp(-(high**2) / 2)
                normals[j] = high
            weights *= chance + 1e-300
            weights /= weights.sum(axis=1, keepdims=True)
        shares = special.ndtr(np.tensordot(factor[len(given) :], normals, 1))
        return {name: self._margin(name).quantile(u) for name, u in zip(self.hidden, shares)}, weights

    def _margin(self, name: str) -> Margin:
        return next(margin for rows, margin in self._margins if name in self.names[rows])


def per_cluster(owner: str, config: dict[str, Any], cluster_size: int | None) -> bool:
    check_choice("value of `per`", config.get("per", "subject"), ("subject", "cluster"))
    if config.get("per") == "cluster" and cluster_size is None:
        raise InputError(f"{owner} is per cluster, so the scenario needs `clusters: {{size: …}}`.")
    return config.get("per") == "cluster"


def _correlation(config: Any, names: list[str], parameters: Values) -> np.ndarray | None:
    if config is None:
        return None
    if isinstance(config, list):
        matrix = np.eye(len(names))
        for entry in config:
            if not isinstance(entry, list) or len(entry) != 3:
                raise InputError(f"A correlation is one number, or a list of [name, name, value]; got {entry}.")
            for name in entry[:2]:
                check_choice("covariate (in correlation)", name, names)
            i, j = map(names.index, entry[:2])
            matrix[i, j] = matrix[j, i] = number(entry[2], parameters)
    else:
        matrix = np.full((len(names),) * 2, number(config, parameters))
    np.fill_diagonal(matrix, 1)
    return matrix


def _factor(correlation: np.ndarray, first: list[int]) -> np.ndarray:
    """L with L L' = correlation, in which the `first` variables draw on no others."""
    order = [*first, *(j for j in range(len(correlation)) if j not in first)]
    factor = np.empty_like(correlation)
    try:
        factor[np.ix_(order, order)] = np.linalg.cholesky(correlation[np.ix_(order, order)])
    except np.linalg.LinAlgError:
        raise InputError("The correlations are impossible together: not positive definite.") from None
    return factor
