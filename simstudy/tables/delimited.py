"""Reading a text table, whose separator and header line are those that show the wanted names."""

import csv
import io
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import pandas as pd

from simstudy.errors import InputError
from simstudy.tables.headers import HEADER_WITHIN, count_matches, positions

_SEPARATORS = ",;\t| "


def read_delimited(text: str, wanted: Sequence[str], keep_others: bool) -> pd.DataFrame:
    """Cells as text, indexed by the file's lines."""
    separator, skipped = _find_header(text, wanted)
    reader = _rows(io.StringIO(text), separator)
    header = [cell.strip() for cell in next(islice(reader, skipped, None))]
    chosen = positions(header, wanted, keep_others)
    width = max(index for index, name in enumerate(header) if name) + 1

    records = {}
    for cells in reader:
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        too_short = len(cells) < width and sum(map(bool, cells)) > 1
        if too_short or any(cells[len(header) :]):
            raise InputError(
                f"Line {reader.line_num} has {len(cells)} fields, but the header has {len(header)}. "
                f"A value that holds {separator!r} must be in quotes."
            )
        records[reader.line_num] = [cells[position] if position < len(cells) else "" for position in chosen]
    if not records:
        raise InputError("The file has a header but no rows.")
    lines = pd.Index(list(records), name="line")
    table = pd.DataFrame(records.values(), lines, [header[position] for position in chosen])
    table.attrs["separator"] = separator
    return table


def _find_header(text: str, wanted: Sequence[str]) -> tuple[str, int]:
    """The separator, and the number of rows above the header."""
    # Under a wrong separator a quote may never close, so only the first lines are tried.
    top = list(islice(io.StringIO(text), HEADER_WITHIN))
    merits = {}
    for preference, separator in enumerate(_SEPARATORS):
        with suppress(csv.Error):
            for row, cells in enumerate(_rows(top, separator)):
                merits[separator, row] = (count_matches(cells, wanted), len(cells) > 1, -row, -preference)
    if not merits:
        raise InputError("The file is empty.")
    return max(merits, key=merits.__getitem__)


def _rows(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
