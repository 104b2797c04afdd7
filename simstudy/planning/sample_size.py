"""The sample size at which each method of a study reaches a given power."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simstudy.config.request import Request, StudySource, load_study
from simstudy.config.study import MAX_N, share, whole
from simstudy.engine.backends import open_backend
from simstudy.engine.locking import locked
from simstudy.engine.runner import Run
from simstudy.errors import InputError
from simstudy.files import write_bytes, write_csv
from simstudy.planning.search import SMALLEST_N, Answer, Goal, search
from simstudy.planning.simulating import Question, at_sizes, questions, simulate
from simstudy.progress import ProgressBar
from simstudy.report.outputs import check_destination

_FILES = ("size.csv", "size.png", "size.pdf")
_COLUMNS = ["method", "n", "lower", "upper", "events", "duration", "replicates", "note"]


@dataclass(frozen=True)
class Sizing:
    table: pd.DataFrame
    power: float
    alpha: float
    files: list[Path]


def sample_size(
    study: StudySource, power: float = 0.9, precision: float = 0.01, max_n: int = 100_000, **overrides: Any
) -> pd.DataFrame:
    """Find each method's n by simulation, and write the table and power curves into the study's folder.

    Parameters
    ----------
    study : name, path or dict
        Its methods must be tests, or give an estimate with its standard error. Its `n` is only where the search starts.
    power : float
        The target, at the study's `alpha`. A failed fit counts as not rejecting.
    precision : float
        The search stops when the 95% Monte Carlo interval is within this share of n, or at `max_replicates` a size.
    max_n : int
        The largest size to try.
    **overrides
        As in `run`. `replicates` is the most to spend on any one size.

    Returns
    -------
    DataFrame
        For each cell and method: `n` with its limits `lower` and `upper`, the mean `events` and `duration` at
        that size, the `replicates` used, and a `note`. Where the power cannot be reached, `n` is NaN.

    Examples
    --------
    >>> found = sample_size("delayed_effect", 0.8, delay=0, median=12, methods="LogRank", out="runs/example")
    >>> bool(320 < found["n"][0] < 345)
    True
    """
    return find_sizes(study, power, precision, max_n, overrides).table


def find_sizes(study: StudySource, power: float, precision: float, max_n: int, overrides: dict[str, Any]) -> Sizing:
    request = load_study(study, overrides)
    if share("power", power) <= request.study.alpha:
        raise InputError(f"power must be above alpha, which is {request.study.alpha:g}.")
    start = request.study.n[0]
    run = Run(at_sizes(request, [start]))
    files = [run.shown_folder / name for name in _FILES]
    check_destination(run.folder, _FILES)
    most = request.study.replicates if "replicates" in overrides else request.study.max_replicates
    goal = Goal(
        power,
        share("precision", precision),
        most,
        _smallest_n(request, start),
        whole("max_n", max_n, SMALLEST_N, MAX_N),
    )

    searches = {question: search(goal, start) for cell in run.plan.cells for question in questions(cell)}
    wanted = {question: next(each) for question, each in searches.items()}
    found: dict[Question, Answer] = {}
    with ProgressBar() as progress, open_backend(request.study) as backend, locked(run.folder, progress.say):
        while wanted:
            for question, points in simulate(request, wanted, backend, progress).items():
                try:
                    wanted[question] = searches[question].send(points)
                except StopIteration as finished:
                    found[question] = finished.value
                    del wanted[question]
    answers = {question: found[question] for question in searches}
    table = _table(answers)
    _write(table, answers, request, power, files)
    return Sizing(table, power, request.study.alpha, files)


def _smallest_n(request: Request, start: int) -> int:
    """The least size that the design allows, such as the number of events that it waits for. Found by bisection."""
    refused = SMALLEST_N - 1
    allowed = start
    trial = SMALLEST_N
    while allowed - refused > 1:
        try:
            Run(at_sizes(request, [trial]))
            allowed = trial
        except InputError:
            refused = trial
        trial = (refused + allowed) // 2
    return allowed


def _varying(answers: dict[Question, Answer]) -> list[str]:
    settings = [dict(question.labels) for question in answers]
    return [key for key in settings[0] if any(labels[key] != settings[0][key] for labels in settings)]


def _table(answers: dict[Question, Answer]) -> pd.DataFrame:
    keys = _varying(answers)
    rows = []
    for question, (crossing, points, note) in answers.items():
        numbers = [np.nan] * 5
        if crossing:
            n = math.ceil(crossing.n)
            sizes = [point.n for point in points]
            events, duration = (
                np.interp(n, sizes, [getattr(point, name) for point in points]) for name in ("events", "duration")
            )
            numbers = [n, math.floor(crossing.lower), math.ceil(crossing.upper), events, duration]
        nearest = min(points, key=lambda point: abs(point.n - crossing.n)) if crossing else points[-1]
        if nearest.failed:
            failed = f"{nearest.failed:,} of {nearest.replicates:,} fits"
            note += f" {failed} at n = {nearest.n} failed, and count as not rejecting."
        labels = [dict(question.labels)[key] for key in keys]
        rows.append([*labels, question.method, *numbers, sum(point.replicates for point in points), note.strip()])
    return pd.DataFrame(rows, columns=[*keys, *(f"{name}_statistic" if name in keys else name for name in _COLUMNS)])


def _write(
    table: pd.DataFrame, answers: dict[Question, Answer], request: Request, power: float, files: list[Path]
) -> None:
    from simstudy.planning.plot import draw_power_curves
    from simstudy.report.plots.style import render

    write_csv(files[0], table)
    figure = draw_power_curves(answers, _varying(answers), request.study, power)
    for path in files[1:]:
        write_bytes(path, render(figure, path.suffix[1:]))
