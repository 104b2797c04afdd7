"""Reading the wanted columns from a DataFrame or from a file of any supported format."""

import csv
from base64 import b64decode
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat

from simstudy.errors import InputError, check_choice
from simstudy.tables.delimited import read_delimited
from simstudy.tables.headers import HEADER_WITHIN, count_matches, select
from simstudy.tables.options import Reading

MAX_BYTES = 1_000_000_000
MAX_ROWS = 1_000_000

Source: TypeAlias = str | Path | pd.DataFrame

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_R_FILES = (".rds", ".rda", ".rdata")


def _read_parquet(path: Path) -> pd.DataFrame:
    """pyarrow restores only categories of text, but the schema that it stored also names those of numbers."""
    table = pd.read_parquet(path)
    stored = (pq.read_metadata(path).metadata or {}).get(b"ARROW:schema")
    fields = pa.ipc.read_schema(pa.py_buffer(b64decode(stored))) if stored else []
    names = [field.name for field in fields if pa.types.is_dictionary(field.type) and field.name in table]
    return table.astype(dict.fromkeys(names, "category"))


_TABLES: dict[str, Callable[[Path], pd.DataFrame]] = {
    ".parquet": _read_parquet,
    ".pq": _read_parquet,
    ".sas7bdat": lambda path: pyreadstat.read_sas7bdat(path)[0],
    ".xpt": lambda path: pyreadstat.read_xport(path)[0],
    ".dta": lambda path: pyreadstat.read_dta(path, apply_value_formats=True)[0],
    ".sav": lambda path: pyreadstat.read_sav(path, apply_value_formats=True)[0],
    ".zsav": lambda path: pyreadstat.read_sav(path, apply_value_formats=True)[0],
}


def read_columns(source: Source, wanted: Sequence[str], reading: Reading, keep_others: bool = False) -> pd.DataFrame:
    """The wanted columns, in that order and under the data's own names.

    A text file's rows are indexed by line, a workbook's by its row numbers, and other files' from 1.
    """
    if isinstance(source, pd.DataFrame):
        table = select(source, wanted, keep_others)
    else:
        table = _read_file(Path(source), wanted, reading, keep_others)
    if len(table) > MAX_ROWS:
        raise InputError(f"The data have {len(table):,} rows. The limit is {MAX_ROWS:,}.")
    return table


def _read_file(path: Path, wanted: Sequence[str], reading: Reading, keep_others: bool) -> pd.DataFrame:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.")
    suffix = path.suffix.lower()
    if suffix in _R_FILES:
        raise InputError(f"Cannot read {path.suffix} files. In R, save the data with write.csv.")
    if suffix in _WORKBOOKS:
        return select(_best_sheet(_parsed(_read_sheets, path), wanted, reading.sheet), wanted, keep_others)
    if suffix in _TABLES:
        table = select(_parsed(_TABLES[suffix], path).rename(columns=str), wanted, keep_others)
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row"))
    try:
        return read_delimited(path.read_text(encoding=reading.encoding).replace("\0", ""), wanted, keep_others)
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path} is not text in {reading.encoding.removesuffix('-sig')}. Save it as UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}. Look for a quote that is never closed.") from None


def _parsed(read: Callable[[Path], Any], path: Path) -> Any:
    try:
        return read(path)
    except Exception as error:  # each library has errors of its own
        raise InputError(f"Cannot read {path} as a {path.suffix} file: {error}") from None


def _read_sheets(path: Path) -> dict[str, pd.DataFrame]:
    return pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine")


def _best_sheet(sheets: dict[str, pd.DataFrame], wanted: Sequence[str], name: str | None) -> pd.DataFrame:
    """The rows below the header, in the named sheet or else the one that has the wanted columns."""
    if name is not None:
        check_choice("sheet", name, sheets)
        sheets = {name: sheets[name]}
    matches = {
        (title, row): count_matches(cells, wanted)
        for title, sheet in sheets.items()
        for row, cells in enumerate(sheet.head(HEADER_WITHIN).to_numpy())
    }
    if not matches:
        raise InputError("The file is empty.")
    complete = list(dict.fromkeys(title for (title, _), count in matches.items() if count == len(wanted)))
    if len(complete) > 1:
        raise InputError(f"Several sheets have these columns: {', '.join(complete)}. Choose one with --sheet.")
    title, row = max(matches, key=matches.__getitem__)
    sheet = sheets[title].set_axis(pd.RangeIndex(1, len(sheets[title]) + 1, name="row"))
    header = sheet.iloc[row]
    body = sheet.iloc[row + 1 :]
    body = body[(body != "").any(axis=1) & (body != header).any(axis=1)]
    return body.set_axis([str(cell).strip() for cell in header], axis=1)
