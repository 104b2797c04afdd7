"""Throwaway studies for the engine's tests."""

import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import yaml

MEAN = "def mean(sample):\n    return {'mean': sample.time.mean(), 'draw': sample.rng.random()}\n"


def write_study(source=MEAN, targets=("mean",), **settings):
    """Write plugin.py and study.yaml into the current folder, and return the study's file name."""
    Path("plugin.py").write_text(dedent(source))
    methods = {target: {"_target_": f"plugin.{target}"} for target in targets}
    study = {"scenarios": ["weibull"], "methods": methods, "n": 30, "replicates": 6, "n_jobs": 1, **settings}
    Path("study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return "study.yaml"


def compute(study, **overrides):
    """Run a study without drawing anything. Returns its results and the number of new fits."""
    from simstudy.config.request import load_study
    from simstudy.engine.backends import open_backend
    from simstudy.engine.plan import make_plan
    from simstudy.engine.runner import Run
    from simstudy.progress import ProgressBar
    from simstudy.report.results import Results

    run = Run(make_plan(load_study(study, {"n_jobs": 1, **overrides})))
    with ProgressBar() as progress, open_backend(run.study) as backend:
        run.execute(backend, progress)
    return Results(run.folder), run.computed


def summarise(study, measure, **overrides):
    """The summary of one measure, by method."""
    summary = compute(study, **overrides)[0].summary()
    return summary[summary["measure"] == measure].set_index("method")


def verdicts(results):
    from simstudy.report.claims.verdicts import judge
    from simstudy.report.claims.wording import frame

    return frame(judge(results))


def start(*words, **options):
    """The command line, in a process of its own."""
    command = [sys.executable, "-m", "simstudy", *words]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **options)
