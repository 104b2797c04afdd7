"""Whole jobs: run a study, reproduce the papers, or report on stored results."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from simstudy.config.catalogue import Config, built_in
from simstudy.config.study import KEYS, load_study
from simstudy.engine.backends import InProcess, open_backend
from simstudy.engine.plan import Plan, make_plan, sweepable, takes_key
from simstudy.engine.results import Results, study_folders
from simstudy.engine.runner import Run, locked
from simstudy.errors import InputError, RunError, UnknownNameError, check_choice
from simstudy.progress import ProgressBar
from simstudy.report.figure_spec import FigureSpec, paper_figures
from simstudy.report.outputs import write_figure, write_joint_report, write_study_report, write_tables


class Report(NamedTuple):
    studies: list[Results]
    claims: pd.DataFrame
    page: Path
    computed: int = 0  # fits
    figures: tuple[Path, ...] = ()

    def check(self) -> None:
        """Raise if some method failed in every replicate."""
        broken = [
            f"Every replicate of method '{label}' failed in {results.name}: {reason}"
            for results in self.studies
            for label, reason in results.broken_methods().items()
        ]
        if broken:
            advice = (
                "For the traceback, use `simstudy replay` with --debug. Failures are stored like any result, "
            )
            advice += "so if the cause lies outside the study's files, run again with a new out= folder."
            raise RunError("\n".join([*broken, advice]))


def run(study: str | Path | Config, **overrides: Any) -> Results:
    """Run a built-in study, a YAML file or a dict, and write its tables, plots and page.

    Overrides are the command line's keys, and a list sweeps: `run("li_cox", n=[100, 500], out="runs/a")`.
    Only what is not already stored is computed.
    """
    report = run_study(study, overrides)
    report.check()
    return report.studies[0]


def run_study(study: str | Path | Config, overrides: dict[str, Any]) -> Report:
    plan = make_plan(load_study(study, overrides))
    with ProgressBar() as progress, open_backend(plan.study) as backend:
        job = Run(plan, backend)
        with locked(job.store.folder, progress):
            job.execute(backend, progress)
            results = Results(job.store.folder)
            return Report(
                [results], write_study_report(results), results.folder / "report.html", job.computed
            )


def reproduce(*names: str, **overrides: Any) -> Report:
    """Run the studies behind the named figures, or behind all, then draw them and judge the claims."""
    figures = paper_figures()
    for name in names:
        check_choice("figure", name, figures)
    specs = [spec for name, spec in figures.items() if name in names or not names]
    plans = _paper_plans(specs, overrides)
    folder = Path(plans[0].study.out, "results")

    def publish(results: Results) -> dict[str, Path]:
        write_tables(results)
        own = [spec for spec in specs if spec.study == results.name]
        for spec in (spec for spec in own if not spec.entries(results)):
            progress.say(f"Figure {spec.name} is not drawn: this run has no results for {spec.where}.")
        return {
            s.name: write_figure(results, s, folder.parent / "figures") for s in own if s.entries(results)
        }

    with ProgressBar() as progress, open_backend(plans[0].study) as backend, ExitStack() as stack:
        jobs, studies, published = [Run(plan, backend) for plan in plans], [], []
        for job in jobs:
            stack.enter_context(locked(job.store.folder, progress))
        painter = stack.enter_context(ThreadPoolExecutor(1))  # draws while workers run the next study
        for job in jobs:
            job.execute(backend, progress)
            studies.append(Results(job.store.folder))
            published.append(painter.submit(publish, studies[-1]))
            if isinstance(backend, InProcess):
                published[-1].result()
        drawn = {name: path for future in published for name, path in future.result().items()}
        earlier = {spec.study for spec in figures.values()} - {results.name for results in studies}
        stored = [Results(folder / name) for name in earlier if (folder / name / "run.json").exists()]
        claims = write_joint_report(folder, studies + stored, drawn)
    return Report(
        studies, claims, folder / "report.html", sum(job.computed for job in jobs), tuple(drawn.values())
    )


def _paper_plans(specs: list[FigureSpec], overrides: dict[str, Any]) -> list[Plan]:
    """Each study takes the overrides that mean something to it, and every override must reach one."""
    if "name" in overrides:
        raise InputError("reproduce keeps the studies' names. To write elsewhere, use out=FOLDER.")
    plans, unused, known = [], set(overrides), list(KEYS)
    for name, most in {spec.study: spec.most_replicates for spec in specs}.items():
        path = built_in("study")[name]
        study = load_study(path, {key: value for key, value in overrides.items() if key in KEYS}).study
        own = {key: value for key, value in overrides.items() if takes_key(study, key)}
        unused, known = unused - set(own), known + sweepable(study)
        if most and study.replicates > most:
            own["replicates"] = most
        plans.append(make_plan(load_study(path, own)))
    if unused:
        raise UnknownNameError.among("key", min(unused), known)
    return plans


def build_report(folder: str | Path) -> Report:
    """Build the page for a study's folder, or for all the studies under an `out` folder, without simulating."""
    folders = study_folders(folder)
    studies = [Results(path) for path in folders]
    if folders == [Path(folder).expanduser()]:
        return Report(studies, write_study_report(studies[0]), folders[0] / "report.html")
    for results in studies:
        write_tables(results)
    return Report(
        studies, write_joint_report(folders[0].parent, studies, {}), folders[0].parent / "report.html"
    )
