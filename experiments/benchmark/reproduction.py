"""The whole reproduction: simstudy in full, and the baseline on a sample of replicates, scaled up."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import baseline
import numpy as np
from commands import command_seconds
from joblib import Parallel, cpu_count, delayed
from replicates import accuracy_replicate, rule_replicate

from simstudy import Sample, load_results
from simstudy.config.request import load_study
from simstudy.engine.plan import make_plan
from simstudy.engine.runner import Run
from simstudy.engine.task import prepared

SAMPLED = {"zhao_linear": 12, "zhao_nonlinear": 12, "li_population": 1, "li_cox": 12, "li_threshold": 12}


def _time_cell(task):
    """Seconds a replicate with the faster Cox library, and each replicate's answers."""
    warnings.simplefilter("ignore")
    methods, outcomes = {method.label: method.config for method in task.methods}, []
    with prepared(task) as bench:
        scenario = bench.scenario
        replicate = rule_replicate if scenario.has_treatment else accuracy_replicate
        block = bench.block(task.replicates)
        samples = [Sample(scenario, block.replicate(r), task.methods[0].label) for r in task.replicates]
        if scenario.has_treatment:
            replicate(samples[0], methods, baseline.sksurv_cox)  # builds the test set, which is not timed
        for fitter in (baseline.sksurv_cox, baseline.lifelines_cox):
            start = time.perf_counter()
            answers = [replicate(sample, methods, fitter) for sample in samples]
            outcomes.append(((time.perf_counter() - start) / len(samples), answers))
    return min(outcomes, key=lambda outcome: outcome[0])


def _baseline(name, out):
    """Projected seconds on all cores, and the gaps between the two answers for every sampled fit."""
    run, results = Run(make_plan(load_study(name, {"out": out}))), load_results(Path(out, "results", name))
    tasks = [run.task(cell, cell.methods, range(SAMPLED[name])) for cell in run.plan.cells]
    timed, entries, gaps = Parallel(-1)(map(delayed(_time_cell), tasks)), iter(results.entries), []
    for _, answers in timed:
        for label in answers[0]:
            ours = results.fits(next(entries)).values
            gaps += [max(abs(ours[m][r] - x) for m, x in answer[label].items()) for r, answer in enumerate(answers)]
    return sum(seconds for seconds, _ in timed) * run.study.replicates / cpu_count(), np.array(gaps)


def baseline_seconds(out):
    """For the studies whose results are stored under `out`, with which its answers must agree."""
    total = 0
    for name in SAMPLED:
        seconds, gaps = _baseline(name, out)
        total += seconds
        # Both solvers stop at a tolerance, so a near-tie between costs sometimes falls the other way.
        close = np.mean(gaps < 1e-3)
        print(f"{name}: baseline {seconds:.0f} s; {close:.1%} of {len(gaps)} fits agree to 0.001", file=sys.stderr)
        assert close > 0.9, f"the baseline disagrees in {name}"
    return total


def rows():
    with tempfile.TemporaryDirectory() as out:
        command_seconds("reproduce", "replicates=2", f"out={out}/warm")  # compiles the kernels
        ours = command_seconds("reproduce", f"out={out}")
        yield "The whole reproduction (lifelines and scikit-learn)", baseline_seconds(out), ours
        yield "`simstudy reproduce` with nothing to do", None, command_seconds("reproduce", f"out={out}")
