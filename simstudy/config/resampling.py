"""The rows of a file that a scenario draws its covariates from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from simstudy.config.catalogue import as_list
from simstudy.digests import digest, digest_bytes
from simstudy.errors import InputError, check_choice, check_keys
from simstudy.targets import typed

_READING_KEYS = ("decimal", "encoding", "sheet", "missing")


def read_rows(config: dict[str, Any], folders: Sequence[Path]) -> dict[str, np.ndarray]:
    """Each column as numbers, or as text if it is a category. `columns` may map new names to the file's."""
    from simstudy.survival.encoding import Column
    from simstudy.tables import cells
    from simstudy.tables.covariates import covariate_column, is_category
    from simstudy.tables.options import Reading
    from simstudy.tables.reading import read_columns

    check_keys("key (in resample)", config, ("file", "columns", "categorical", "complete_only", *_READING_KEYS))
    if not config.get("file") or not config.get("columns"):
        raise InputError("`resample` needs a `file`, and the `columns` to take from it.")
    names = config["columns"]
    names = names if isinstance(names, dict) else {str(name): str(name) for name in as_list(names)}
    categorical = as_list(config.get("categorical") or [])
    for name in categorical:
        check_choice("column (in resample)", name, names)
    file = Path(str(config["file"])).expanduser()
    path = next((folder / file for folder in folders if (folder / file).is_file()), file)

    reading = Reading(**{key: config[key] for key in _READING_KEYS if key in config})
    raw = read_columns(path, list(map(str, names.values())), reading)
    table = cells.tidy(raw, reading)
    gaps = cells.missing_notes(table, "cannot be resampled")
    if gaps and not typed("complete_only", config.get("complete_only"), bool):
        raise InputError(f"In {path.name}, {gaps[0]} To leave them out, add `complete_only: true` to `resample`.")
    table = table.dropna()
    if table.empty:
        raise InputError(f"{path.name} has no complete row to resample.")

    rows = {}
    for name, own in zip(names, table):
        column = covariate_column(table[own], name in categorical or is_category(raw[own]))
        rows[str(name)] = column.to_numpy(str) if Column.learn(column).levels else cells.require_numbers(column)
    return rows


def rows_digest(rows: dict[str, np.ndarray]) -> str:
    return digest({name: digest_bytes(column.tobytes()) for name, column in rows.items()})
