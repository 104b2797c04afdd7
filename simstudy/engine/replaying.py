"""Running one replicate again in this process, where a debugger can reach it."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simstudy.config.commands import setting
from simstudy.config.request import StudySource, load_study
from simstudy.engine.attempts import isolated
from simstudy.engine.plan import Plan, make_plan
from simstudy.engine.runner import Run
from simstudy.engine.task import prepared, run_task
from simstudy.errors import InputError
from simstudy.fits.table import STATUSES
from simstudy.methods.method import SampleMethod
from simstudy.methods.sample import Sample


class Replay(NamedTuple):
    """`results` holds each method's measures, beside the `stored` value if there is one."""

    data: pd.DataFrame
    results: pd.DataFrame


def replay(study: StudySource, replicate: int = 0, debug: bool = False, **overrides: Any) -> Replay:
    """Compute one replicate again, and return its data and results.

    Parameters
    ----------
    study : name, path or dict
        The study itself and not its result folder, because results never decide what code runs.
    replicate : int
        Its number, from 0.
    debug : bool
        Raise a method's exception instead of recording it.
    **overrides
        As in `run`. They must leave one cell.

    Examples
    --------
    >>> replay("li_cox", replicate=3, scenarios="weibull", n=100, censoring=0).data.shape
    (100, 3)
    """
    if isinstance(study, str | Path) and Path(study, "run.json").exists():
        raise InputError("replay takes the study's name or YAML file, with the out= of its run, and not its results.")
    if not isinstance(replicate, int) or replicate < 0:
        raise InputError(f"replicate must be one whole number, from 0; got {replicate!r}.")
    plan = make_plan(load_study(study, overrides))
    _check_one_cell(plan)
    run = Run(plan)
    (cell,) = plan.cells
    task = replace(run.task(cell, cell.methods, [replicate]), timeout=None)
    with prepared(task) as bench:
        block = bench.block([replicate])
        for spec in cell.methods if debug else ():
            method = bench.method(spec)
            if isinstance(method, SampleMethod):
                sample = Sample(method.scenario, block.replicate(0), spec.label)
                with spec.code.running(), isolated(sample):
                    method(sample)

    rows = []
    for spec, fits in zip(cell.methods, run_task(task).fits):
        stored = run.read(cell, spec, replicate + 1)
        earlier = {name: x[-1] for name, x in stored.values.items() if stored.replicate[-1] == replicate}
        outcome = [STATUSES[fits.status[0]], fits.reasons.spelt_out()[0]]
        for measure, (value,) in (fits.with_decisions(plan.study.alpha).values or {"": np.array([np.nan])}).items():
            rows.append([spec.label, measure, value, earlier.get(measure, np.nan), *outcome])
    columns = ["method", "measure", "value", "stored", "status", "reason"]
    return Replay(block.cohort.frame(), pd.DataFrame(rows, columns=columns))


def _check_one_cell(plan: Plan) -> None:
    if len(plan.cells) > 1:
        first = plan.cells[0].labels
        varying = [key for key in first if any(cell.labels[key] != first[key] for cell in plan.cells)]
        words = [setting("scenarios" if key == "scenario" else key, first[key]) for key in varying]
        raise InputError(f"This study has {len(plan.cells)} cells. Choose one, as in {' '.join(words)}.")
