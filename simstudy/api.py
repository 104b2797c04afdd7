"""Whole jobs: run a study, or report on stored results."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from simstudy.config import presentation
from simstudy.config.catalogue import SUFFIXES
from simstudy.config.request import StudySource, load_study
from simstudy.engine.backends import open_backend
from simstudy.engine.locking import locked
from simstudy.engine.plan import make_plan
from simstudy.engine.results import study_folders
from simstudy.engine.runner import Run
from simstudy.errors import InputError, RunError
from simstudy.progress import ProgressBar
from simstudy.report import outputs
from simstudy.report.claims import wording
from simstudy.report.claims.verdicts import Judgement
from simstudy.report.results import Results


@dataclass(frozen=True)
class Report:
    """What a job wrote.

    Attributes
    ----------
    studies : list of Results
    claims : DataFrame
        The verdict on each claim.
    page : Path
    figures : tuple of Path
    """

    studies: list[Results]
    judgements: list[Judgement]
    page: Path
    computed: int = 0  # fits
    retried: int = 0
    figures: tuple[Path, ...] = ()

    @property
    def claims(self) -> pd.DataFrame:
        return wording.frame(self.judgements)

    def check(self) -> None:
        """Raise if some method failed in every replicate."""
        broken = [
            f"Every replicate of method '{label}' failed in {results.name}: {reason}"
            for results in self.studies
            for label, reason in results.broken_methods().items()
        ]
        if broken:
            advice = "For the traceback, use `simstudy replay` with --debug. The same command tries failed fits again."
            raise RunError("\n".join([*broken, advice]))


def run(study: StudySource, **overrides: Any) -> Results:
    """Run a study, and write its tables, plots and page. Only what is not already stored is computed.

    Parameters
    ----------
    study : name, path or dict
        A built-in study, a YAML file, or the same keys as a dict. Methods may then be functions or estimators.
    **overrides
        The command line's keys. A list sweeps.

    Returns
    -------
    Results

    Examples
    --------
    >>> results = run("morris_tutorial", gamma=1.5, replicates=50, out="runs/example")
    >>> results.summary().query("measure == 'log_hr_treated'")["truth"].tolist()
    [-0.5, -0.5, -0.5]
    """
    report = run_study(study, overrides)
    report.check()
    return report.studies[0]


def run_study(study: StudySource, overrides: dict[str, Any]) -> Report:
    request = load_study(study, overrides)
    with ProgressBar() as progress, open_backend(request.study) as backend:
        plan = make_plan(request)
        backend.admit(plan.members)
        if backend.is_elsewhere:
            outputs.load_plotting()  # while the worker loads its own libraries
        job = Run(plan, None if request.study.address else backend)  # a cluster's workers may still be in a queue
        outputs.check_destination(job.folder, outputs.TABLE_FILES + outputs.PAGE_FILES)
        with locked(job.folder, progress.say):
            job.execute(backend, progress)
            results = Results(job.shown_folder)
            judgements = outputs.write_study_report(results)
    return Report([results], judgements, results.folder / "report.html", job.computed, job.retried)


def build_report(source: str | Path, **overrides: Any) -> Report:
    """Write the tables, plots and page again from stored results, without simulating.

    Titles, labels and plots are taken from the study's file as it now stands.

    Parameters
    ----------
    source : str or Path
        A study's result folder, an `out` folder with several studies, or a study's YAML file.
    **overrides
        With a YAML file: the `out` of its run, and any of `title`, `labels` and `plots`.

    Examples
    --------
    >>> _ = run("morris_tutorial", replicates=20, out="runs/example")
    >>> build_report("runs/example/results/morris_tutorial").page.name
    'report.html'
    """
    settings = None
    if str(source).endswith(SUFFIXES):
        study = load_study(source, overrides).study
        settings = {key: getattr(study, key) for key in presentation.KEYS}
        source = Path(study.out, "results", study.name)
    elif overrides:
        raise InputError("Keys go with a study's YAML file, and not with a folder of results.")
    folders = study_folders(source)
    studies = [Results(folder) for folder in folders]
    for results in studies:
        results.restyle(settings)
    if folders == [Path(source).expanduser()]:
        return Report(studies, outputs.write_study_report(studies[0]), folders[0] / "report.html")
    for results in studies:
        outputs.write_tables(results)
    return Report(
        studies, outputs.write_joint_report(folders[0].parent, studies, {}), folders[0].parent / "report.html"
    )
