"""Whole commands, from the shell's point of view, on all cores."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import numpy as np
from lifelines.datasets import load_gbsg2

MANY_ROWS = 200_000
REPEATS = 3
COLUMNS = "--time time --event cens --covariates age,menostat,tsize,tgrade,pnodes,progrec,estrec"
OWN_STUDY = "scenarios: [weibull]\nmethods: {Mean: {_target_: mine.mean}}\nn: 50\nreplicates: 100\n"
OWN_METHOD = "def mean(sample):\n    return {'mean': sample.time.mean()}\n"
MODELS_STUDY = "scenarios: [weibull]\nmethods: [CoxPH, Weibull]\nn: 250\nreplicates: 1000\n"
TRIAL = "delayed_effect delay=4 median=12"

SHORT = {
    "`run`: 100 replicates of your own function": "run ../own.yaml",
    "The same with `n_jobs=1`": "run ../own.yaml n_jobs=1",
    "`run`: 1,000 replicates of two models, scored on new subjects": "run ../models.yaml",
    "`accuracy` on GBSG2": f"accuracy ../gbsg2.csv {COLUMNS} --horizon 1825",
    "`rule` on GBSG2": f"rule ../gbsg2.csv {COLUMNS} --treatment horTh --horizon 1825",
    "`mimic` on GBSG2": f"mimic ../gbsg2.csv {COLUMNS} --treatment horTh --output like",
}
LONG = {
    "`mimic` on 200,000 rows": f"mimic ../many.csv {COLUMNS} --treatment horTh --output like",
    "`size` for three tests": f"size {TRIAL} power=0.9",
    "`run`: SimNPH's whole grid, 486 cells of 1,500 replicates with three tests": (
        "run delayed_effect hr=0.7,0.8,0.9 n=300,600,1200 accrual=0,3,6"
    ),
    "`run`: 2,000 cells of 10 replicates with three tests": (
        "run delayed_effect hr=range(0.5,0.9,0.02) delay=range(0,10) median=12,15,18,21,24 n=300,600 replicates=10"
    ),
}
FIRST = {
    "The first `run` of one cell of `delayed_effect`": f"run {TRIAL}",
    "The first `run morris_tutorial`": "run morris_tutorial",
}


def command_seconds(*words, **variables):
    command = [Path(sys.executable).with_name("simstudy"), *words]
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=os.environ | variables)
    return time.perf_counter() - start


def in_empty_folder(command, **variables):
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as folder, chdir(folder):
        return command_seconds(*command.split(), **variables)


def write_inputs():
    Path("own.yaml").write_text(OWN_STUDY)
    Path("mine.py").write_text(OWN_METHOD)
    Path("models.yaml").write_text(MODELS_STUDY)
    data = load_gbsg2()
    data.to_csv("gbsg2.csv", index=False)
    many = data.sample(MANY_ROWS, replace=True, random_state=0)
    many["time"] = (many["time"] * np.random.default_rng(0).lognormal(0, 0.1, MANY_ROWS)).round(2)
    many.to_csv("many.csv", index=False)


def rows():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs()
        for name, command in SHORT.items():
            yield name, np.median([in_empty_folder(command) for _ in range(REPEATS)])
        in_empty_folder(f"run {TRIAL} replicates=2")  # compiles the kernels
        for name, command in LONG.items():
            yield name, in_empty_folder(command)
        for name, command in FIRST.items():
            yield name, in_empty_folder(command, NUMBA_CACHE_DIR="kernels")
