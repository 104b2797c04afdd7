"""Running one replicate again in this process, where a debugger can reach it."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from simstudy.config.catalogue import Config
from simstudy.config.study import load_study
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import Run
from simstudy.engine.task import draw, prepared, run_task, sample_for
from simstudy.errors import InputError


class Replay(NamedTuple):
    """`results` holds each method's measures, beside the `stored` value if there is one."""

    data: pd.DataFrame
    results: pd.DataFrame


def replay(study: str | Path | Config, replicate: int = 0, debug: bool = False, **overrides: Any) -> Replay:
    """Overrides must leave one cell. With `debug`, a method's exception is raised instead of recorded.

    It takes the study and not its result folder, because results never decide what code runs.
    """
    if isinstance(study, str | Path) and Path(study, "run.json").exists():
        raise InputError(
            "replay takes the study's name or YAML file, with the out= of its run, and not its results."
        )
    if not isinstance(replicate, int) or replicate < 0:
        raise InputError(f"replicate must be one whole number, from 0; got {replicate!r}.")
    plan = make_plan(load_study(study, overrides))
    if len(plan.cells) > 1:
        choices = {
            key: list(dict.fromkeys(cell.labels[key] for cell in plan.cells)) for key in plan.cells[0].labels
        }
        words = [f"{'scenarios' if k == 'scenario' else k}={v[0]}" for k, v in choices.items() if len(v) > 1]
        raise InputError(f"This study has {len(plan.cells)} cells. Choose one, as in {' '.join(words)}.")
    run, cell = Run(plan), plan.cells[0]
    task = run.task(cell.data, cell.methods, range(replicate, replicate + 1))
    with prepared(task) as scenario:
        subjects = draw(scenario, cell.data, replicate)
        if debug:
            from simstudy.methods.binding import bind

            for method in cell.methods:
                sample = sample_for(scenario, subjects, cell.data, replicate, method)
                bind(method.label, method.config, scenario, cell.data.n)(sample)

    rows = []
    for method, (fit,) in zip(cell.methods, run_task(task).fits):
        stored = run.store.read(cell.data.key, method.key, replicate + 1)
        earlier = {name: x[-1] for name, x in stored.values.items() if stored.replicate[-1] == replicate}
        for measure, value in (fit.values or {"": float("nan")}).items():
            rows.append(
                [method.label, measure, value, earlier.get(measure, float("nan")), fit.status, fit.reason]
            )
    return Replay(
        subjects.frame(),
        pd.DataFrame(rows, columns=["method", "measure", "value", "stored", "status", "reason"]),
    )
