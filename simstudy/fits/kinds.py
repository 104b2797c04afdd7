"""The kinds of result, and the name rules by which a plain function's results get theirs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

Kind = Literal["number", "proportion", "estimate", "test", "curve", "part"]

_P_VALUE = "p_value"
_PARTS = ("se", "lower", "upper")


@dataclass(frozen=True)
class Output:
    """One named result of a method.

    An estimate names the results that hold its standard error or limits, and those are of the kind "part".
    A test is a p-value, and `decision` names the proportion that is derived from it at the study's alpha.
    """

    kind: Kind = "number"
    se: str | None = None
    lower: str | None = None
    upper: str | None = None
    decision: str | None = None


Outputs = dict[str, Output]


def estimate(name: str) -> Outputs:
    """An estimate with its standard error."""
    return {name: Output("estimate", se=f"{name}_se"), f"{name}_se": Output("part")}


def test() -> Outputs:
    return {_P_VALUE: Output("test", decision="reject")}


def by_name_rules(values: Mapping[str, np.ndarray], curves: Iterable[str] = ()) -> Outputs:
    """NAME with NAME_se, NAME_lower or NAME_upper is an estimate, and `p_value` or NAME_p_value is a test.

    Anything else is a proportion if it is only ever 0 or 1, and otherwise a number.
    """
    outputs = {}
    for name, column in values.items():
        parts = {part: f"{name}_{part}" for part in _PARTS if f"{name}_{part}" in values}
        decision = name.removesuffix(_P_VALUE) + "reject"
        if is_part(name, values):
            outputs[name] = Output("part")
        elif parts:
            outputs[name] = Output("estimate", **parts)
        elif (name == _P_VALUE or name.endswith(f"_{_P_VALUE}")) and decision not in values:
            outputs[name] = Output("test", decision=decision)
        else:
            binary = (np.isnan(column) | (column == 0) | (column == 1)).all()
            outputs[name] = Output("proportion" if binary else "number")
    return outputs | dict.fromkeys(curves, Output("curve"))


def is_part(name: str, names: Iterable[str]) -> bool:
    whole, _, ending = name.rpartition("_")
    return ending in _PARTS and whole in names


def merge(first: Outputs, second: Outputs) -> Outputs:
    """What holds of two sets of replicates together: a number is a proportion only if it is one in both."""
    merged = dict(first)
    for name, new in second.items():
        old = merged.get(name, new)
        kind = max(old.kind, new.kind, key=("proportion", "test", "number", "part", "estimate", "curve").index)
        decision = old.decision if kind == "test" else None
        merged[name] = Output(kind, old.se or new.se, old.lower or new.lower, old.upper or new.upper, decision)
    return merged
