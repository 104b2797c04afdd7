"""A file of fits: a row for each replicate, with the kind of each result in its metadata."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simstudy.errors import InputError
from simstudy.files import replacing
from simstudy.fits import kinds
from simstudy.fits.table import STATUSES, Fits, Reasons

_KINDS = b"simstudy kinds"
_TEXTS = ["status", "reason"]


def write_fits(path: Path, fits: Fits) -> None:
    columns = {
        "replicate": pa.array(fits.replicate),
        "status": pa.DictionaryArray.from_arrays(fits.status, STATUSES.tolist()),
        "reason": pa.DictionaryArray.from_arrays(fits.reasons.codes, fits.reasons.texts),
        **{name: pa.array(column) for name, column in fits.sample.items()},
        **{f"value:{name}": pa.array(column) for name, column in fits.values.items()},
    }
    for name, curves in fits.curves.items():
        points = [curves[r].ravel() if r in curves else None for r in fits.replicate.tolist()]
        columns[f"curve:{name}"] = pa.array(points, pa.list_(pa.float64()))
    outputs = {
        name: {key: value for key, value in asdict(output).items() if value} for name, output in fits.outputs.items()
    }
    table = pa.table(columns, metadata={_KINDS: json.dumps(outputs)})
    with replacing(path) as temporary:
        pq.write_table(table, temporary, use_dictionary=_TEXTS, write_statistics=False, write_page_checksum=True)


def read_fits(path: Path, replicates: range) -> Fits:
    """`replicates` is what the file's name says that it holds."""
    try:
        with pq.ParquetFile(path, read_dictionary=_TEXTS, page_checksum_verification=True) as file:
            fits = _from_table(file.read(use_threads=False))
        if not np.array_equal(fits.replicate, np.arange(replicates.start, replicates.stop)):
            raise ValueError("it does not hold the replicates in its name")
    except (FileNotFoundError, PermissionError):
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({str(error).strip()}). Delete it and run the study again.") from None
    return fits


def _from_table(table: pa.Table) -> Fits:
    replicate = table["replicate"].to_numpy()
    status, reasons = (_reasons(table[name]) for name in _TEXTS)
    sample = {}
    values = {}
    curves = {}
    for column in set(table.column_names) & {"replicate", *_TEXTS}:
        table = table.drop_columns(column)
    for column, content in zip(table.column_names, table.columns):
        kind, _, name = column.partition(":")
        if kind == "curve":
            kept = zip(replicate[content.is_valid().to_numpy()].tolist(), content.drop_null())
            curves[name] = {r: points.values.to_numpy().reshape(-1, 2) for r, points in kept}
        elif kind == "value":
            values[name] = content.to_numpy()
        else:
            sample[column] = content.to_numpy()
    stored = (table.schema.metadata or {}).get(_KINDS)
    if stored is None:  # format 1 kept no kinds
        outputs = kinds.by_name_rules(values, curves)
    else:
        outputs = {name: kinds.Output(**output) for name, output in json.loads(stored).items()}
    codes = np.array([STATUSES.tolist().index(text) for text in status.texts], np.int8)[status.codes]
    return Fits(replicate, codes, reasons, sample, values, curves, outputs)


def _reasons(column: pa.ChunkedArray) -> Reasons:
    whole = column.unify_dictionaries().combine_chunks()
    return Reasons(whole.indices.to_numpy().astype(np.int32), whole.dictionary.to_pylist())
