"""Whole jobs: run a study, reproduce the papers, or report on stored results."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from simstudy.config.catalogue import Config, built_in
from simstudy.config.study import KEYS, load_study
from simstudy.engine.backends import open_backend
from simstudy.engine.plan import make_plan, sweepable, takes_key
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
            raise RunError("\n".join(broken))


def run(study: str | Path | Config, **overrides: Any) -> Results:
    """Run a built-in study, a YAML file or a dict, and write its tables, plots and page.

    Overrides are the command line's keys, and a list sweeps: `run("li_cox", n=[100, 500], out="runs/a")`.
    Only what is not already stored is computed.
    """
    report = run_study(study, overrides)
    report.check()
    return report.studies[0]


def run_study(study: str | Path | Config, overrides: dict[str, Any]) -> Report:
    job = Run(make_plan(load_study(study, overrides)))
    folder = job.store.folder
    with ProgressBar() as progress, open_backend(job.study) as backend, locked(folder, progress):
        job.execute(backend, progress)
        results = Results(folder)
        return Report([results], write_study_report(results), folder / "report.html", job.computed)


def reproduce(names: list[str], overrides: dict[str, Any]) -> Report:
    """Run the studies behind the named figures, or behind all, then draw them and judge the claims."""
    figures = paper_figures()
    for name in names:
        check_choice("figure", name, figures)
    specs = [figures[name] for name in names or figures]
    jobs, drawn, studies = _paper_runs(specs, overrides), {}, []
    folder = jobs[0].store.folder.parent
    with ProgressBar() as progress, open_backend(jobs[0].study) as backend:
        for job in jobs:
            with locked(job.store.folder, progress):
                job.execute(backend, progress)
                studies.append(results := Results(job.store.folder))
                write_tables(results)
                for spec in (spec for spec in specs if spec.study == results.name):
                    if spec.entries(results):
                        drawn[spec.name] = write_figure(results, spec, folder.parent / "figures")
                    else:
                        progress.say(
                            f"Figure {spec.name} is not drawn: this run has no results for {spec.where}."
                        )
        earlier = {spec.study for spec in figures.values()} - {results.name for results in studies}
        stored = [Results(folder / name) for name in earlier if (folder / name / "run.json").exists()]
        claims = write_joint_report(folder, studies + stored, drawn)
    return Report(
        studies, claims, folder / "report.html", sum(job.computed for job in jobs), tuple(drawn.values())
    )


def _paper_runs(specs: list[FigureSpec], overrides: dict[str, Any]) -> list[Run]:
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
    return [Run(plan) for plan in plans]


def report(folder: str | Path) -> Report:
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
