"""run.json, which says what a run covers, and the folder of earlier runs."""

import shlex
from pathlib import Path
from typing import Any

from simstudy.config.overrides import parse_overrides
from simstudy.config.papers import paper_of
from simstudy.config.study import KEYS, Study
from simstudy.config.vocabulary import word
from simstudy.errors import InputError
from simstudy.files import checked_record, read_json, write_record

FORMAT_VERSION = 2
NAME = "run.json"
EARLIER = "earlier"
_COUNT_KEYS = ("replicates", "target_mcse", "min_replicates", "max_replicates")

Manifest = dict[str, Any]


def read_manifest(folder: Path) -> Manifest | None:
    """The description of the folder's run in today's format, if it has one."""
    path = folder / NAME
    if not path.is_file():
        return None
    manifest = read_json(path)
    version = manifest.get("format_version") if isinstance(manifest, dict) else None
    if version is None:
        raise InputError(f"simstudy did not write {path}. Move it, or use another out= folder.")
    if version not in (1, FORMAT_VERSION):
        raise InputError(
            f"{folder} has result format {version}, but this simstudy reads formats 1 to {FORMAT_VERSION}. "
            "Upgrade simstudy, or use another out= folder."
        )
    return _from_format_1(manifest) if version == 1 else checked_record(path, manifest)


def write_manifest(folder: Path, manifest: Manifest) -> None:
    write_record(folder / NAME, {"format_version": FORMAT_VERSION, **manifest})


def _from_format_1(manifest: Manifest) -> Manifest:
    """It held one set of true values for all of a cell's methods, with no names."""
    for cell in manifest["cells"]:
        truth = cell.pop("truth")
        estimands = {name: {"value": value, "name": word(name).estimand} for name, value in truth["measures"].items()}
        cell["facts"] = truth["facts"]
        cell["about"] = {label: {"estimands": estimands, "scales": {}, "note": ""} for label in cell["methods"]}
    study = {"alpha": Study.alpha, "labels": {}, "plots": {}} | manifest["study"]
    _, _, source, *words = shlex.split(manifest.pop("command"))
    paper = paper_of(source)
    return manifest | {
        "study": study,
        "source": source,
        "overrides": parse_overrides(words),
        "file": None,
        "paper": paper and paper.name,
        "overridden": [text for text in words if paper and text.partition("=")[0] not in KEYS],
        "fingerprints": {},
    }


def store_folder(folder: Path) -> Path:
    """The study's folder that holds a run's replicates. An earlier run's are with those of the latest."""
    is_earlier = folder.parent.name == EARLIER and not (folder / "replicates").exists()
    return folder.parent.parent if is_earlier else folder


def covers_the_same(first: Manifest, second: Manifest) -> bool:
    def coverage(manifest: Manifest) -> Any:
        cells = [(cell["labels"], cell["data"], cell["methods"]) for cell in manifest["cells"]]
        return cells, [manifest["study"][key] for key in _COUNT_KEYS]

    return coverage(first) == coverage(second)


def set_aside(folder: Path, tables: list[str]) -> Path:
    """Move the latest run's description and tables to a folder of their own, from which they still open."""
    earlier = folder / EARLIER
    numbers = [int(path.name) for path in earlier.glob("*") if path.name.isdigit()]
    same = [
        n
        for n in numbers
        if (earlier / str(n) / NAME).is_file()
        and (earlier / str(n) / NAME).read_bytes() == (folder / NAME).read_bytes()
    ]
    destination = earlier / str(same[0] if same else max(numbers, default=0) + 1)
    destination.mkdir(parents=True, exist_ok=True)
    for name in (*tables, NAME):
        if (folder / name).is_file():
            (folder / name).replace(destination / name)
    return destination
