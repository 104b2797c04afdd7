"""Which rows of a status column are events."""

import re
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError, check_choice
from simstudy.tables.cells import labels, parse_number

# Whether a cell means an event. The answers to a question depend on what the column's name asks.
_OUTCOMES = dict.fromkeys(["dead", "died", "death", "deceased", "event"], True)
_OUTCOMES |= dict.fromkeys(["alive", "living", "censored"], False)
_ANSWERS = dict.fromkeys(["1", "true", "t", "yes", "y"], True)
_ANSWERS |= dict.fromkeys(["0", "false", "f", "no", "n"], False)

_CDISC_NAME = re.compile("cnsr", re.IGNORECASE)
_OPPOSITE_NAME = re.compile(r"cnsr|censor|alive|living|survived|survivor|free|lost|no[ _.]?event", re.IGNORECASE)
_CODES_SHOWN = 8


def event_status(column: pd.Series, event_value: Any) -> np.ndarray:
    """Whether each row of a complete, tidy column is an event. Only a plain coding needs no `event_value`."""
    cells = labels(column).str.casefold()
    found = sorted(set(cells))
    if event_value is not None:
        chosen = [_as_label(value, column) for value in str(event_value).split(",")]
        for value in chosen:
            check_choice(f"value of '{column.name}'", value, found)
        return cells.isin(chosen).to_numpy()
    meanings = _OUTCOMES if _OPPOSITE_NAME.search(str(column.name)) else _OUTCOMES | _ANSWERS
    if not set(found) <= set(meanings):
        raise InputError(_question(str(column.name), found))
    return cells.map(meanings).to_numpy(bool)


def _as_label(value: str, column: pd.Series) -> str:
    value = value.strip().casefold()
    if column.dtype == object:
        return value
    number = parse_number({"true": "1", "false": "0"}.get(value, value), ".")
    return value if np.isnan(number) else f"{number:.12g}"


def _question(name: str, found: list[str]) -> str:
    if _CDISC_NAME.search(name) and "0" in found:
        return (
            f"In CDISC data, '{name}' is 0 for an event and 1 or more for a censored row. "
            "If so here, add --event-value 0."
        )
    negative = [value for value in found if _ANSWERS.get(value) is False]
    if _OPPOSITE_NAME.search(name) and negative:
        return (
            f"The name '{name}' suggests that {negative[0]} marks the event. If so, add --event-value {negative[0]}. "
            "If not, give the value that does."
        )
    example = "2" if found == ["1", "2"] else "VALUE"
    return (
        f"The status in column '{name}' is coded {'/'.join(found[:_CODES_SHOWN])}, which is ambiguous. "
        f"Say which value is the event, as in --event-value {example}; the others then count as censored."
    )
