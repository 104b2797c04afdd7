"""The commands that run a study again, or one of its replicates."""

from pathlib import Path
from typing import Any

from simstudy.config.catalogue import as_list
from simstudy.config.commands import command
from simstudy.engine.results import Entry, StoredResults


def rerun_command(results: StoredResults) -> str:
    """Empty for a study that was given from Python, as a dict or with objects."""
    source = results.manifest["source"]
    return command("run", source, results.manifest["overrides"]) if source else ""


def replay_command(results: StoredResults, entry: Entry, replicate: int) -> str:
    study = results.study
    overrides: dict[str, Any] = dict(results.manifest["overrides"])
    cell = {}
    if len(study["scenarios"]) > 1:
        key = "scenario" if "scenario" in overrides else "scenarios"
        name = entry.labels["scenario"]
        cell[key] = next((given for given in as_list(overrides.get(key, [])) if Path(str(given)).stem == name), name)
    cell |= {key: entry.labels[key] for key in ("n", "censoring") if len(study[key]) > 1}
    if "censoring" in cell and entry.cell["own_censoring"]:
        cell["censoring"] = None
    for key, values in study["sweep"].items():
        chosen = [value for value in values if entry.labels[key] in (value, str(value))]
        if len(values) > 1:
            cell[key] = (chosen or values)[:1]
    cell["replicate"] = replicate
    if not results.manifest["source"]:
        return f"simstudy.replay(study, **{cell})"
    kept = {key: value for key, value in overrides.items() if key.lstrip("+") not in cell}
    return command("replay", results.manifest["source"], kept | cell)
