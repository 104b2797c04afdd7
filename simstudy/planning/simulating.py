"""Running a study at chosen sample sizes, for several searches at once. Results go to the study's own store."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from simstudy.config.request import Request
from simstudy.config.vocabulary import word
from simstudy.engine.backends import Backend
from simstudy.engine.plan import Cell, Plan, make_plan
from simstudy.engine.runner import Progress, Run
from simstudy.errors import InputError, RunError
from simstudy.evaluation.intervals import mean_and_error
from simstudy.evaluation.statistics import Series, compute
from simstudy.fits.table import FAILED, Fits
from simstudy.planning.power_curve import Point
from simstudy.planning.search import Wanted

_OF_TREATMENT = "_treated"


class Question(NamedTuple):
    """One method, in one cell whose n is left open."""

    labels: tuple[tuple[str, Any], ...]
    method: str


def at_sizes(request: Request, sizes: Sequence[int]) -> Plan:
    changes: dict[str, Any] = {"n": list(sizes), "target_mcse": None, "large_sample": [], "claims": {}, "replicates": 1}
    variants = [replace(variant, study=replace(variant.study, **changes)) for variant in request.variants]
    return make_plan(replace(request, study=replace(request.study, **changes), variants=variants))


def questions(cell: Cell) -> list[Question]:
    labels = tuple((key, value) for key, value in cell.labels.items() if key != "n")
    return [Question(labels, method.label) for method in cell.methods]


def simulate(
    request: Request, wanted: dict[Question, Wanted], backend: Backend, progress: Progress
) -> dict[Question, list[Point]]:
    cells = []
    counts = []
    owners = []
    for n in sorted({n for sizes in wanted.values() for n in sizes}):
        for cell in at_sizes(request, [n]).cells:
            for question, method in zip(questions(cell), cell.methods):
                if n in wanted.get(question, {}):
                    cells.append(replace(cell, methods=(method,)))
                    counts.append(wanted[question][n])
                    owners.append(question)
    run = Run(Plan(at_sizes(request, [cells[0].data.n]).request, cells))
    run.counts = counts
    run.execute(backend, progress, record=False)

    points: dict[Question, list[Point]] = {question: [] for question in wanted}
    for question, cell, count in zip(owners, cells, counts):
        fits = run.read(cell, cell.methods[0], count)
        rejected = _rejections(fits, question.method, request.study.primary, request.study.alpha)
        events, duration = (mean_and_error(fits.sample.get(name, np.empty(0)))[0] for name in ("events", "duration"))
        points[question].append(
            Point(cell.data.n, int(np.nansum(rejected)), count, int(np.isnan(rejected).sum()), events, duration)
        )
    return points


def _rejections(fits: Fits, method: str, primary: str | None, alpha: float) -> np.ndarray:
    """The method's own decision or else Wald's test of its estimate: the primary one, or that of the treatment."""
    if (fits.status == FAILED).all():
        if len(fits.reasons.texts) == 1 and "Error" in fits.reasons.texts[0]:
            raise RunError(f"Every replicate of method '{method}' failed: {fits.reasons.texts[0]}")
        return np.full(len(fits), np.nan)
    decisions = {output.decision for output in fits.outputs.values()}
    tests = [name for name in fits.values if name in decisions or word(name).is_rejection]
    tests = [name for name in fits.values if name == primary and fits.outputs[name].kind == "proportion"] or tests
    if tests:
        return fits.values[tests[0]]
    estimates = [name for name in fits.values if fits.outputs[name].se]
    chosen = (
        [name for name in estimates if name == primary]
        or [name for name in estimates if name.endswith(_OF_TREATMENT)]
        or estimates
    )
    series = Series.of(fits, chosen[0], alpha=alpha) if len(chosen) == 1 else None
    wald = series and compute("reject", series)
    if not wald:
        raise InputError(
            f"Method '{method}' gives no test. It must return `reject`, a `p_value`, or the study's `primary` "
            "estimate with its standard error."
        )
    return wald.influence
