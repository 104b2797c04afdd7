"""Printing tables and messages. Users' text is never read as markup or control codes."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from rich.console import Console
from rich.text import Text

MOST_ROWS = 80
_STYLES = {"reproduced": "green", "not reproduced": "red", "inconclusive": "yellow"}


def say(message: str = "", style: str = "", stderr: bool = False) -> None:
    Console(stderr=stderr).print(Text(_printable(message), style), soft_wrap=True)


def show_rows(
    title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], most: int = MOST_ROWS
) -> None:
    """Aligned columns that are never cut short: a narrow terminal wraps them instead."""
    cells = [[_printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    if not cells:
        return
    widths = [max(map(len, column)) for column in zip(*cells[:most], *([header] if header else []))]
    text = Text("\n").append(_printable(title) + "\n", "bold")
    for index, row in enumerate([*([header] if header else []), *cells[:most]]):
        for cell, width in zip(row, [*widths[:-1], 0]):
            text.append(
                "  " + _printable(cell).ljust(width), "dim" if header and not index else _STYLES.get(cell, "")
            )
        text.append("\n")
    if len(cells) > most:
        text.append(f"  … and {len(cells) - most:,} more rows\n", "dim")
    Console().print(text, end="", soft_wrap=True)


def show_table(title: str, table: Any, most: int = MOST_ROWS) -> None:
    show_rows(title, list(table.columns), table.values.tolist(), most)


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
