"""What each scenario key costs: the true values of a cell, and one more trial with its log-rank test."""

import tempfile
import time
from pathlib import Path

from lifelines.datasets import load_gbsg2
from trials import replicate_seconds

import simstudy

SIZES = (100, 10_000)
PLAIN = {"treatment": {"probability": 0.5}, "censoring": {"law": "uniform", "high": 40}}
FRAILTY = {"distribution": "gamma", "a": 2, "scale": 0.5, "hidden": True}


def weibull(log_hazard_ratio="-0.3 * treated", **keys):
    return {"survival": {"law": "weibull", "shape": 1.3, "scale": 12, "log_hazard_ratio": log_hazard_ratio, **keys}}


def with_covariate(margin, effect="0.2 * x - 0.3 * treated"):
    return {"covariates": {"x": margin}} | weibull(effect)


def scenarios(file):
    return {
        "Weibull times, uniform censoring": weibull(),
        "`block`, `accrual` and `analysis`": weibull()
        | {"treatment": {"block": 4}, "accrual": {"duration": 6, "ramp": 2}, "analysis": {"events": "0.5 * n"}},
        "`cured`": weibull(cured=0.2),
        "`competing`": weibull() | {"competing": {"death": {"law": "weibull", "shape": 2, "scale": 40}}},
        "A delayed effect": weibull("-0.3 * treated * (t > 4)"),
        "An effect that wanes smoothly": weibull("-0.6 * treated * exp(-t / 6)"),
        "A normal covariate": with_covariate({"distribution": "norm"}),
        "A gamma covariate": with_covariate({"distribution": "gamma", "a": 2}),
        "A Poisson covariate": with_covariate({"distribution": "poisson", "mu": 3}),
        "A skew-normal covariate": with_covariate({"distribution": "skewnorm", "a": 3}),
        "An `exponnorm` covariate": with_covariate({"distribution": "exponnorm", "K": 1.5}),
        "`resample`": weibull("0.02 * age - 0.3 * treated") | {"resample": {"file": str(file), "columns": ["age"]}},
        "A hidden frailty for each of the `clusters`": {"clusters": {"size": 20}}
        | with_covariate(FRAILTY | {"per": "cluster"}, "log(x) - 0.3 * treated"),
    }


def rows():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "gbsg2.csv")
        load_gbsg2().to_csv(file, index=False)
        for name, keys in scenarios(file).items():
            study = {"scenarios": {"timed": PLAIN | keys}, "methods": ["LogRank"]}
            trials = [replicate_seconds(study=study, n=n)[0] for n in SIZES]
            start = time.process_time()
            simstudy.load_scenario(PLAIN | keys).facts(SIZES[0])
            yield name, time.process_time() - start, *trials
