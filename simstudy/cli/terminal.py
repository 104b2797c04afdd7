"""Printing tables and messages. Users' text is never read as markup or control codes."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.text import Text

if TYPE_CHECKING:
    from simstudy.report.formatting import Table

MOST_ROWS = 80
_STYLES = {
    "reproduced": "green",
    "not reproduced": "red",
    "inconclusive": "yellow",
    "depends on an assumption": "yellow",
}


def say(message: str = "", style: str = "", stderr: bool = False) -> None:
    Console(stderr=stderr).print(Text(_printable(message), style), soft_wrap=True)


def show_rows(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]], most: int = MOST_ROWS) -> None:
    """Aligned columns that are never cut short: a narrow terminal wraps them instead."""
    body = [[_printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    if not body:
        return
    lines = [list(map(_printable, header)), *body[:most]] if header else body[:most]
    widths = [max(map(len, column)) for column in zip(*lines)]
    text = Text("\n").append(_printable(title) + "\n", "bold")
    for index, row in enumerate(lines):
        for cell, width in zip(row, [*widths[:-1], 0]):
            text.append("  " + cell.ljust(width), "dim" if header and not index else _STYLES.get(cell, ""))
        text.append("\n")
    if len(body) > most:
        text.append(f"  … and {len(body) - most:,} more rows\n", "dim")
    Console().print(text, end="", soft_wrap=True)


def show_table(table: "Table", most: int = MOST_ROWS) -> None:
    show_rows(table.title, table.header, table.rows, most)
    for note in table.notes if table.rows else ():
        say(f"  {note}", "dim")


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
