"""Reading a CSV, TSV or Parquet file into the columns that were asked for, as text or numbers."""

import csv
import io
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd
import pyarrow as pa

from simstudy.errors import InputError, UnknownNameError

MAX_BYTES = 1_000_000_000
_HEADER_WITHIN = 50  # lines


def read_columns(path: Path, wanted: Sequence[str], encoding: str = "utf-8-sig") -> pd.DataFrame:
    """The wanted columns under the file's own names, indexed by line (or, for Parquet, by row from 1).

    The header is the first line that holds the wanted names under some separator, in any letter case.
    """
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
    if path.suffix.lower() in (".xls", ".xlsx", ".sav", ".dta", ".rds", ".sas7bdat"):
        raise InputError(f"Cannot read {path.suffix} files. Save the data as CSV, TSV or Parquet.")
    if path.suffix.lower() in (".parquet", ".pq"):
        try:
            table = pd.read_parquet(path).rename(columns=str)
        except pa.ArrowException as error:
            raise InputError(f"{path} is not a Parquet file: {error}") from None
        return table.iloc[:, _positions(list(table), wanted)].set_axis(
            pd.RangeIndex(1, len(table) + 1, name="row")
        )
    try:
        return _from_text(path.read_text(encoding=encoding).replace("\0", ""), wanted)
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path} is not text in {encoding.removesuffix('-sig')}. Save it as UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}. Look for a quote that is never closed.") from None


def _from_text(text: str, wanted: Sequence[str]) -> pd.DataFrame:
    keys = set(map(_key, wanted))
    candidates = [
        (len(keys & set(map(_key, cells))), len(cells) > 1, -line, -order, separator, cells)
        for order, separator in enumerate(",;\t| ")
        for line, cells in enumerate(islice(_rows(text, separator), _HEADER_WITHIN))
    ]
    if not candidates:
        raise InputError("The file is empty.")
    _, _, line, _, separator, header = max(candidates)
    header = [cell.strip() for cell in header]
    positions = _positions(header, wanted)
    width = max(index for index, name in enumerate(header) if name) + 1

    reader, records = _rows(text, separator), {}
    for cells in islice(reader, 1 - line, None):
        cells = [cell.strip() for cell in cells]
        if not any(cells) or cells == header:
            continue
        if any(cells[len(header) :]) or (len(cells) < width and sum(map(bool, cells)) > 1):
            raise InputError(
                f"Line {reader.line_num} has {len(cells)} fields, but the header has {len(header)}. "
                f"A value that holds {separator!r} must be in quotes."
            )
        records[reader.line_num] = [
            cells[position] if position < len(cells) else "" for position in positions
        ]
    if not records:
        raise InputError("The file has a header but no rows.")
    table = pd.DataFrame(
        records.values(), pd.Index(list(records), name="line"), [header[p] for p in positions]
    )
    table.attrs["separator"] = separator
    return table


def _rows(text: str, separator: str) -> "csv._reader":  # type: ignore[name-defined]
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")


def _positions(header: Sequence[str], wanted: Sequence[str]) -> list[int]:
    positions = []
    for name in wanted:
        found = [i for i, cell in enumerate(header) if cell == name]
        found = found or [i for i, cell in enumerate(header) if _key(cell) == _key(name)]
        if not found:
            raise UnknownNameError.among("column", name, filter(None, header))
        if len(found) > 1:
            raise InputError(f"The file has {len(found)} columns named '{name}'. Rename all but one.")
        if found[0] in positions:
            raise InputError(f"The column '{name}' is given twice. Each column can have one role.")
        positions += found
    return positions


def _key(name: str) -> str:
    return "".join(name.replace("_", " ").split()).casefold()
