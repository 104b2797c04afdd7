"""What the commands on a user's data have in common."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from simstudy.cli.terminal import say
from simstudy.errors import InputError
from simstudy.files import check_replaceable
from simstudy.own_data.dataset import Dataset


def data_options(arguments: Namespace) -> dict[str, Any]:
    """The arguments of `load_dataset` that every command on a user's data has."""
    dates = (arguments.start, arguments.end)
    if (any(dates) and arguments.time) or not (all(dates) or arguments.time):
        raise InputError("Give the follow-up either as --time COL, or as --start COL and --end COL.")
    return {
        "data": arguments.file,
        "time": arguments.time or dates,
        "covariates": listed(arguments.covariates),
        "categorical": listed(arguments.categorical),
        **{key: getattr(arguments, key) for key in ("event", "horizon", "event_value", "seed") if key in arguments},
        **reading_options(arguments),
    }


def reading_options(arguments: Namespace) -> dict[str, Any]:
    options = {key: getattr(arguments, key) for key in ("decimal", "encoding", "sheet", "date_order")}
    return options | {"missing": None if arguments.missing is None else listed(arguments.missing)}


def listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def output_path(arguments: Namespace, given: str | None, ending: str, is_ours: Callable[[bytes], bool]) -> Path:
    path = Path(given or f"{Path(arguments.file).stem}-{ending}")
    if path.exists() and Path(arguments.file).exists() and path.samefile(arguments.file):
        raise InputError(f"Cannot write to {path}: it is the data file itself.")
    check_replaceable(path, is_ours)
    return path


def introduce(arguments: Namespace, data: Dataset) -> None:
    unit = " days" if arguments.start and data.table.dtypes.iloc[0] != "float64" else ""
    why = "" if arguments.horizon else ", the last time that follow-up supports"
    events = f"{data.y['event'].sum()} events ({data.event_coding})"
    say(f"{len(data.y)} rows, {events}. Horizon: {data.horizon:g}{unit}{why}.", stderr=arguments.json)


def show_notes(notes: list[str], stderr: bool) -> None:
    for note in notes:
        say(f"\n{note}", "yellow", stderr=stderr)
