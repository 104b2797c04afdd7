"""Reproducing papers: running their studies, drawing their figures and judging their claims."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.api import Report
from simstudy.config.catalogue import built_in
from simstudy.config.papers import papers
from simstudy.config.plots import FigureSpec, paper_figure
from simstudy.config.request import Request, load_study
from simstudy.config.study import KEYS
from simstudy.config.sweeping import sweepable, takes_key
from simstudy.engine.backends import Backend, open_backend
from simstudy.engine.locking import locked
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import Run
from simstudy.errors import InputError, UnknownNameError, check_choice
from simstudy.files import write_csv
from simstudy.progress import ProgressBar
from simstudy.report import outputs
from simstudy.report.claims import alternatives as recorded
from simstudy.report.claims.verdicts import judge
from simstudy.report.ownership import check_own
from simstudy.report.results import Results


def reproduce(*names: str, alternatives: bool = False, **overrides: Any) -> Report:
    """Run the studies behind papers' figures, draw the figures and judge the papers' claims.

    Parameters
    ----------
    *names : str
        Papers, studies or figures, as `simstudy list` names them. The default is the two supplements' eight figures.
    alternatives : bool
        Also run the other readings of each assumption, to see which verdicts they change. It takes several times as long.
    **overrides
        As in `run`.

    Returns
    -------
    Report

    Examples
    --------
    >>> report = reproduce("morris", replicates=20, out="runs/example")
    >>> report.claims["study"].unique().tolist()
    ['morris_tutorial']
    """
    specs = _figures(names)
    requests = _requests(specs, overrides)
    folder = Path(requests[0].study.out, "results")
    figures = folder.parent / "figures"
    outputs.check_destination(folder, (*outputs.PAGE_FILES, recorded.FILE))
    outputs.check_destination(figures, [f"{spec.name}.{suffix}" for spec in specs for suffix in spec.formats])

    def publish(results: Results) -> dict[str, Path]:
        outputs.write_tables(results)
        own = {spec.name for spec in specs if spec.study == results.name}
        drawn = {
            spec.name: outputs.write_figure(results, spec, figures)
            for spec in outputs.paper_figures(results)
            if spec.name in own
        }
        for name in sorted(own - set(drawn)):
            progress.say(f"Figure {name} is not drawn: this run has none of its cells.")
        return drawn

    with ProgressBar() as progress, open_backend(requests[0].study) as backend, ExitStack() as stack:
        jobs = [Run(make_plan(request)) for request in requests]
        for job in jobs:
            outputs.check_destination(job.folder, outputs.TABLE_FILES)
            stack.enter_context(locked(job.folder, progress.say))
        painter = stack.enter_context(ThreadPoolExecutor(1))  # draws while workers run the next study
        studies = []
        published = []
        for job in jobs:
            job.execute(backend, progress)
            studies.append(Results(job.shown_folder))
            published.append(painter.submit(publish, studies[-1]))
            if not backend.is_elsewhere:
                published[-1].result()
        drawn = {name: path for future in published for name, path in future.result().items()}
        if alternatives:
            _run_alternatives(list(zip(requests, studies)), folder, backend, progress)
        others = {study for paper in papers().values() for study in paper.studies} - {
            results.name for results in studies
        }
        stored = [Results(folder / name) for name in others if (folder / name / "run.json").exists()]
        judgements = outputs.write_joint_report(folder, studies + stored, drawn)
    counts = sum(job.computed for job in jobs), sum(job.retried for job in jobs)
    return Report(studies, judgements, folder / "report.html", *counts, tuple(drawn.values()))


def _figures(names: tuple[str, ...]) -> list[FigureSpec]:
    specs = {name: paper_figure(name) for paper in papers().values() for name in paper.figures}
    named = {name: [name] for name in specs} | {paper.name: paper.figures for paper in papers().values()}
    for spec in specs.values():
        named.setdefault(spec.study, []).append(spec.name)
    for name in names:
        check_choice("figure or paper", name, named)
    names = names or tuple(paper.name for paper in papers().values() if paper.by_default)
    return [spec for name, spec in specs.items() if any(name in named[given] for given in names)]


def _requests(specs: list[FigureSpec], overrides: dict[str, Any]) -> list[Request]:
    """Each study takes the overrides that mean something to it, and every override must reach one."""
    if "name" in overrides:
        raise InputError("reproduce keeps the studies' names. To write elsewhere, use out=FOLDER.")
    requests = []
    unused = set(overrides)
    known = list(KEYS)
    for name, most in {spec.study: spec.most_replicates for spec in specs}.items():
        path = built_in("study")[name]
        plain = load_study(path, {key: value for key, value in overrides.items() if key in KEYS})
        own = {key: value for key, value in overrides.items() if takes_key(plain.variants[0], key.lstrip("+~"))}
        unused -= set(own)
        known += sweepable(plain.study)
        if most and plain.study.replicates > most:
            own["replicates"] = most
        requests.append(load_study(path, own))
    if unused:
        raise UnknownNameError.among("key", min(unused), known)
    return requests


def _run_alternatives(
    runs: list[tuple[Request, Results]], folder: Path, backend: Backend, progress: ProgressBar
) -> None:
    """Each is stored under alternatives/, and its verdicts join the table that the report reads."""
    rows = []
    for request, results in runs:
        for alternative in papers()[results.manifest["paper"]].alternatives(results.name):
            place = {"out": str(folder.parent / "alternatives"), "name": f"{results.name}-{alternative.name}"}
            changes = {k: v for k, v in alternative.overrides.items() if takes_key(request.variants[0], k)}
            job = Run(make_plan(load_study(str(request.path), request.overrides | changes | place)))
            with locked(job.folder, progress.say):
                job.execute(backend, progress)
                other = Results(job.folder)
                outputs.write_tables(other)
            rows += recorded.record(judge(results), alternative, judge(other))
    earlier = recorded.read(folder)
    kept = earlier[~earlier["study"].isin([results.name for _, results in runs])].values.tolist()
    check_own(folder / recorded.FILE)
    write_csv(folder / recorded.FILE, pd.DataFrame(kept + rows, columns=recorded.COLUMNS))
