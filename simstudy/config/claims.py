"""A declared claim, with its shape checked."""

from dataclasses import dataclass, field
from typing import Any

from simstudy.config.catalogue import as_list
from simstudy.errors import InputError, check_choice, check_keys
from simstudy.evaluation.statistics import STATISTICS
from simstudy.targets import typed

_CRITERIA = ("above", "below", "between", "published")
_SELECTORS = ("where", "of", "minus", "unless")
_KEYS = ("statement", "measure", "statistic", *_SELECTORS, "in_order", *_CRITERIA, "figure", "rests_on", "reason")

Selector = dict[str, Any]
Choices = dict[str, list[str] | None]  # each key that can select results, with its valid values if they are fixed


@dataclass(frozen=True)
class PublishedFigure:
    selector: Selector
    statistic: str
    value: float
    mcse: float | None


@dataclass(frozen=True)
class Published:
    figures: list[PublishedFigure]
    replicates: int | None
    rounding: float  # the most by which a figure as printed can differ from the one computed
    source: str


@dataclass(frozen=True)
class Claim:
    name: str
    statement: str
    measures: list[str]
    statistic: str = "mean"
    where: Selector = field(default_factory=dict)
    of: Selector = field(default_factory=dict)
    minus: Selector = field(default_factory=dict)
    unless: Selector = field(default_factory=dict)  # the results to leave out
    in_order: bool = False
    low: float = float("-inf")  # the range in which every comparison must lie
    high: float = float("inf")
    published: Published | None = None
    figures: list[str] = field(default_factory=list)
    rests_on: list[str] = field(default_factory=list)  # assumptions
    reason: str = ""

    @classmethod
    def parse(cls, name: str, config: Any) -> "Claim":
        check_keys(f"key (in claim '{name}')", config, _KEYS)
        criteria = [key for key in _CRITERIA if key in config]
        if "statement" not in config or "measure" not in config or len(criteria) != 1:
            raise InputError(f"Claim '{name}' needs a statement, a measure, and one of {', '.join(_CRITERIA)}.")
        if not all(isinstance(config.get(key, {}), dict) for key in _SELECTORS):
            raise InputError(f"In claim '{name}', where, of, minus and unless select results, as in {{method: Cox}}.")
        statistic = config.get("statistic", "mean")
        check_choice(f"statistic (in claim '{name}')", statistic, STATISTICS)
        low, high = _bounds(name, config)
        claim = cls(
            name=str(name),
            statement=str(config["statement"]),
            measures=[str(measure) for measure in as_list(config["measure"])],
            statistic=statistic,
            **{key: config.get(key, {}) for key in _SELECTORS},
            in_order=typed("in_order", config.get("in_order", False), bool),
            low=low,
            high=high,
            published=_published(name, config["published"], statistic) if "published" in config else None,
            figures=as_list(config.get("figure", [])),
            rests_on=as_list(config.get("rests_on", [])),
            reason=str(config.get("reason", "")),
        )
        lengths = {len(as_list(values)) for side in (claim.of, claim.minus) for values in side.values()}
        if claim.in_order and len(lengths - {1}) > 1:
            raise InputError(f"With in_order, the lists in claim '{name}' must have the same length.")
        if claim.published and (claim.minus or len(claim.measures) > 1):
            raise InputError(f"Claim '{name}' compares with published figures, so it takes one measure and no `minus`.")
        return claim


def check_claims(claims: Any, choices: Choices) -> None:
    check_keys("claim", claims, claims)
    for name, config in claims.items():
        claim = Claim.parse(name, config)
        selectors = [claim.where, claim.of, claim.minus, claim.unless]
        selectors += [figure.selector for figure in claim.published.figures] if claim.published else []
        for key, values in (item for selector in selectors for item in selector.items()):
            check_choice(f"key (in claim '{name}')", key, choices)
            for value in as_list(values):
                check_choice(f"{key} (in claim '{name}')", value, choices[key] or [value])


def _bounds(name: str, config: dict[str, Any]) -> tuple[float, float]:
    try:
        low, high = map(float, config.get("between") or (config.get("above", "-inf"), config.get("below", "inf")))
    except (TypeError, ValueError):
        low = high = 0
    if not low < high or config.get("between", True) is None:
        raise InputError(f"In claim '{name}', above and below take a number, and between takes [low, high].")
    return low, high


def _published(name: str, config: Any, statistic: str) -> Published:
    """A table whose columns select a cell. Its figures are under `value`, or under each of its `methods`."""
    check_keys(
        f"key (in the figures of claim '{name}')",
        config,
        ("columns", "rows", "methods", "replicates", "rounding", "source"),
    )
    columns = as_list(config.get("columns"))
    methods = as_list(config.get("methods", []))
    rows = as_list(config.get("rows"))
    if not methods and "value" not in columns:
        raise InputError(f"The figures of claim '{name}' need a column named value, or a list of `methods`.")
    if "mcse" not in columns and "replicates" not in config:
        raise InputError(f"The figures of claim '{name}' need their number of `replicates`, or a column named mcse.")
    figures = []
    for row in rows:
        if not isinstance(row, list) or len(row) != len(columns) + len(methods):
            raise InputError(
                f"In claim '{name}', the row {row} needs a value for each of {', '.join(map(str, columns + methods))}."
            )
        cell = dict(zip(columns, row))
        own_statistic = cell.pop("statistic", statistic)
        check_choice(f"statistic (in claim '{name}')", own_statistic, STATISTICS)
        mcse = typed("mcse", cell.pop("mcse", None), float)
        values = [({"method": m}, value) for m, value in zip(methods, row[len(columns) :])] or [({}, cell.pop("value"))]
        figures += [
            PublishedFigure(cell | method, own_statistic, typed("A published figure", value, float), mcse)
            for method, value in values
            if value is not None
        ]
    replicates = typed("replicates", config.get("replicates"), int)
    if not figures or (replicates is not None and replicates < 2):
        raise InputError(f"Claim '{name}' needs at least one published figure, from at least 2 replicates.")
    return Published(
        figures, replicates, typed("rounding", config.get("rounding", 0), float), str(config.get("source", ""))
    )
