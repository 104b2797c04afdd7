"""Whole simulated trials and parametric fits, on one core, beside R's rpact and survival.

It needs Rscript with both packages, on the PATH or named by the variable RSCRIPT.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lifelines.datasets import load_gbsg2
from numpy.testing import assert_allclose

import simstudy

DELAYED = {"study": "delayed_effect", "delay": 4, "median": 12}
LEAST_SECONDS = 3  # of replicates, which dwarfs the variation in what a run costs without them
FEW = 20
GROWTH = 3
FITS = 500


def peers(rscript):
    done = subprocess.run([rscript, Path(__file__).with_name("peers.R")], check=True, capture_output=True, text=True)
    lines = map(str.split, done.stdout.splitlines())
    return {name: (float(seconds), float(answer)) for name, seconds, answer in lines}


def study_seconds(replicates, **settings):
    with tempfile.TemporaryDirectory() as out:
        start = time.process_time()
        results = simstudy.run(out=out, n_jobs=1, replicates=replicates, **settings)
        seconds = time.process_time() - start
        summary = results.summary()
    return seconds, summary[summary["measure"] == results.primary]["mean"].iloc[-1]


def replicate_seconds(**settings):
    """What each further replicate adds to a whole run, with its storage and summary, and the last method's mean."""
    fixed = min(study_seconds(FEW, **settings)[0] for _ in range(2))
    replicates = FEW
    while True:
        replicates *= GROWTH
        seconds, mean = study_seconds(FEW + replicates, **settings)
        if seconds - fixed > LEAST_SECONDS:
            return (seconds - fixed) / replicates, mean


def fit_seconds(kind):
    data = load_gbsg2()
    X = (data[["horTh"]] == "yes").to_numpy(float)
    y = simstudy.survival_target(data["time"], data["cens"])
    coefficient = kind().fit(X, y).coef_[0]
    start = time.process_time()
    for _ in range(FITS):
        kind().fit(X, y)
    return (time.process_time() - start) / FITS, coefficient


def compared(work, theirs, ours, tolerance):
    assert_allclose(ours[1], theirs[1], atol=tolerance, err_msg=work)
    return work, theirs[0], ours[0]


def rows():
    rscript = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if rscript is None:
        print("The trials are left out: Rscript was not found.", file=sys.stderr)
        return
    r = peers(rscript)
    for n in (200, 600, 2400):
        ours = replicate_seconds(n=n, methods="LogRank", **DELAYED)
        yield compared(f"A trial with its log-rank test, n = {n:,} (rpact)", r[f"trial_{n}"], ours, 0.03)
    yield "The same at n = 600, with all three tests", None, replicate_seconds(**DELAYED)[0]
    ours = replicate_seconds(study="morris_tutorial", gamma=1.5)
    yield compared("A replicate of `morris_tutorial` (R with survival)", r["morris"], ours, 0.03)
    yield compared("Weibull fit to GBSG2's arms (survreg)", r["weibull"], fit_seconds(simstudy.WeibullAFT), 1e-6)
    yield compared("Log-normal fit to the same (survreg)", r["lognormal"], fit_seconds(simstudy.LogNormalAFT), 1e-6)
