"""Tables of text, and numbers as people read them."""

import csv
import io
import math
import re
from dataclasses import dataclass

from simstudy.files import inert

MARK = "Written by simstudy"
_LATEX = {c: f"\\{c}" for c in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "²": r"\textsuperscript{2}",
    "–": "--",
    "−": "$-$",
    **{c: f"$\\{name}$" for c, name in zip("αβνρστ±", ("alpha", "beta", "nu", "rho", "sigma", "tau", "pm"))},
}


@dataclass(frozen=True)
class Table:
    """The first `labels` columns say what each row is about."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int
    notes: tuple[str, ...] = ()

    def to_csv(self) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, lineterminator="\n").writerows(map(inert, row) for row in (self.header, *self.rows))
        return buffer.getvalue()


def with_error(mean: float, error: float) -> str:
    """Rounded so that the standard error, in brackets, shows two digits."""
    if mean != mean:
        return "–"
    if not error > 0 or not max(abs(mean), error) < 1e7:
        return f"{mean:.4g}"
    digits = min(max(1 - math.floor(math.log10(error)), 0), 5 if abs(mean) > 1e-3 else 7)
    return f"{mean:.{digits}f} ({error:.{digits}f})"


def interval(estimate: float, lower: float, upper: float, *, digits: int = 4) -> str:
    if estimate != estimate:
        return "–"
    return f"{estimate:.{digits}f}" + (f" ({lower:.{digits}f}, {upper:.{digits}f})" if lower == lower else "")


def to_markdown(tables: list[Table]) -> str:
    def text(cell: str) -> str:
        escaped = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", " ".join(cell.split()))
        return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    def block(table: Table) -> str:
        lines = [f"| {' | '.join(map(text, row))} |" for row in (table.header, *table.rows)]
        lines.insert(1, "|" + "---|" * len(table.header))
        return "\n".join([f"**{text(table.title)}**", "", *lines, "", *(f"{text(note)}\n" for note in table.notes)])

    return "\n".join([*map(block, tables), f"<!-- {MARK} -->\n"])


def to_latex(tables: list[Table]) -> str:
    def text(cell: str) -> str:
        return "".join(_LATEX.get(character, character) for character in " ".join(cell.split()))

    def block(table: Table) -> str:
        header, *rows = (" & ".join(map(text, row)) + r" \\" for row in (table.header, *table.rows))
        comments = (f"% {text(line)}" for line in (table.title, *table.notes))
        begin = f"\\begin{{tabular}}{{{'l' * len(table.header)}}}"
        return "\n".join([*comments, begin, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""])

    return "\n".join([*map(block, tables), f"% {MARK}\n"])
