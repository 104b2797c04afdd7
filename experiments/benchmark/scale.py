"""Large inputs. Each case runs in a process of its own, which reports its time and peak memory."""

import resource
import subprocess
import sys
import tempfile
import time

import numpy as np

import simstudy


def data(n, p):
    rng = np.random.default_rng(7)
    X, a = rng.normal(size=(n, p)), rng.choice([-1, 1], n)
    survival = rng.weibull(1.5, n) * np.exp(X[:, :3].sum(axis=1) / 2 + 0.3 * a * X[:, 3])
    censoring = rng.exponential(3 * np.exp(X[:, 4] / 3))
    return X, simstudy.survival_target(np.minimum(survival, censoring), survival <= censoring), a


def cox(X, y, a):
    model = simstudy.CoxPH().fit(X, y)
    simstudy.prediction_accuracy(y, model.predict_mean(X))
    simstudy.stare_perme_henderson(y, model.predict_risk(X))


def study(replicates):
    with tempfile.TemporaryDirectory() as out:
        simstudy.run("delayed_effect", delay=4, median=12, replicates=replicates, out=out, n_jobs=1)


def draw(X, y, a):
    scenario = {
        "clusters": {"size": 20},
        "covariates": {"age": {"distribution": "exponnorm", "K": 1.5}, "u": {"distribution": "norm", "per": "cluster"}},
        "treatment": {"block": 4},
        "survival": {"law": "weibull", "log_hazard_ratio": "0.2 * age + u - treated * exp(-t)", "cured": 0.2},
        "competing": {"death": {"law": "exponential"}},
        "accrual": {"duration": 2},
        "analysis": {"time": 4},
    }
    simstudy.load_scenario(scenario).sample(len(y))


CASES = {
    "Cox fit, means, R²/L² and R²_SPH: n = 1,000,000, 10 covariates": (cox, 1_000_000, 10),
    "Doubly robust outcome: n = 50,000, 30 covariates": (
        lambda X, y, a: simstudy.doubly_robust_outcome(y, X, X, horizon=3),
        50_000,
        30,
    ),
    "Linear DRO: n = 50,000, 30 covariates": (lambda *d: simstudy.OutcomeWeightedRule(3).fit(*d), 50_000, 30),
    "Gaussian DRO at its limit: n = 10,000": (
        lambda *d: simstudy.OutcomeWeightedRule(3, "gaussian").fit(*d),
        10_000,
        30,
    ),
    "AutoRule: n = 400, 30 covariates": (lambda *d: simstudy.AutoRule(3).fit(*d), 400, 30),
    "AutoRule: n = 20,000, 30 covariates": (lambda *d: simstudy.AutoRule(3).fit(*d), 20_000, 30),
    "10,000 trials with three tests, one worker": (lambda X, y, a: study(len(y)), 10_000, 5),
    "100,000 trials with three tests, one worker": (lambda X, y, a: study(len(y)), 100_000, 5),
    "1,000,000 trials with three tests, one worker": (lambda X, y, a: study(len(y)), 1_000_000, 5),
    "Drawing 1,000,000 rows with clusters, a waning effect and competing risks": (draw, 1_000_000, 5),
}


def rows():
    for name in CASES:
        done = subprocess.run([sys.executable, __file__, name], check=True, capture_output=True, text=True)
        yield name, *map(float, done.stdout.split())


if __name__ == "__main__":
    function, n, p = CASES[sys.argv[1]]
    function(*data(200, p))  # loads the kernels
    arguments = data(n, p)
    start = time.perf_counter()
    function(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(time.perf_counter() - start, peak / 1e6)
