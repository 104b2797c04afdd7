"""Exactly the code that was passed runs, and nothing stale is ever served."""

import importlib
import math
import os
import sys
from functools import partial, wraps
from pathlib import Path

import pytest
from studies import MEAN, compute, write_study

import simstudy

pytestmark = pytest.mark.usefixtures("here")
SMALL = {"scenarios": ["weibull"], "n": 20, "replicates": 3}


def first_mean(study, **overrides):
    results, computed = compute(study, **overrides)
    return results.summary()["mean"][0], computed


@pytest.fixture
def helper(here, monkeypatch):
    """A module of the user's that this interpreter has imported."""
    monkeypatch.syspath_prepend(here)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("my_helper.py").write_text("K = 2\ndef value(sample):\n    return {'v': K}")
    yield importlib.import_module("my_helper")
    del sys.modules["my_helper"]


def test_a_passed_function_follows_its_helper_and_leaves_the_interpreter_alone(helper):
    study = SMALL | {"methods": {"M": lambda sample: helper.value(sample)}}
    path = sys.path[:]
    assert first_mean(study) == (2, 3) and first_mean(study) == (2, 0)
    helper.K = 3
    assert first_mean(study) == (3, 3)
    Path("my_helper.py").write_text("K = 2\ndef value(sample):\n    return {'v': 10 * K}")
    assert importlib.reload(helper) is sys.modules["my_helper"] and sys.path == path
    assert first_mean(study) == (20, 3)


def test_workers_run_exactly_what_was_passed(helper):
    @wraps(helper.value)
    def wrapper(sample, times=100):
        return {"v": times * helper.value(sample)["v"]}

    helper.K = 5
    methods = {"plain": helper.value, "wrapped": wrapper, "partial": partial(wrapper, times=7)}
    assert compute(SMALL | {"methods": methods}, n_jobs=2)[0].summary()["mean"].tolist() == [5, 500, 35]


def test_two_modules_of_one_name_stay_apart():
    for number, folder in enumerate("ab", 2):
        Path(folder).mkdir()
        Path(folder, "mine.py").write_text(f"def f(sample):\n    return {{'v': {number}}}")
        Path(folder, "m.yaml").write_text("_target_: mine.f")
    summary = compute(SMALL | {"methods": {"A": "a/m.yaml", "B": "b/m.yaml"}})[0].summary()
    assert summary["mean"].tolist() == [2, 3] and "mine" not in sys.modules


def test_comments_and_unused_code_recompute_nothing():
    compute(write_study())
    assert compute(write_study(f"# A comment\n{MEAN}\n\ndef unused():\n    return 1"))[1] == 0


@pytest.mark.parametrize(
    ("expression", "reason"),
    [
        ("open('k.txt').read()", "k.txt changed"),
        ("subprocess.check_output(['sh', 'script.sh'])", "no longer gives what is stored"),
        ("os.environ['SIMSTUDY_TEST_K']", "no longer gives what is stored"),
    ],
)
def test_a_change_outside_the_code_is_seen_and_named(expression, reason, monkeypatch, capsys):
    Path("script.sh").write_text("cat k.txt")
    study = write_study(f"import os, subprocess\ndef mean(sample):\n    return {{'v': float({expression})}}")
    for k, computed in ((2, 6), (2, 0), (3, 6)):
        Path("k.txt").write_text(str(k))
        monkeypatch.setenv("SIMSTUDY_TEST_K", str(k))
        assert first_mean(study) == (k, computed)
    assert reason in capsys.readouterr().err


def test_a_librarys_new_version_recomputes_though_the_first_replicate_agrees(here, monkeypatch, capsys):
    site = here / "site"
    (site / "mylib-1.dist-info").mkdir(parents=True)
    (site / "mylib.py").write_text("K = 2")
    (site / "mylib-1.dist-info/RECORD").write_text("mylib.py,,\n")
    monkeypatch.syspath_prepend(site)
    study = write_study("import mylib\ndef mean(sample):\n    return {'v': mylib.K}")
    for version in (1, 2):
        (site / "mylib-1.dist-info/METADATA").write_text(f"Name: mylib\nVersion: {version}\n")
        assert compute(study)[1] == 6
    sys.modules.pop("mylib", None)
    assert "mylib went from version 1 to 2" in capsys.readouterr().err


def test_methods_with_a_clock_a_class_or_a_set_resume():
    class Scaled:
        names = frozenset("abcdef")

        def __call__(self, sample):
            import time

            return {"size": len(self.names) * sample.n, "clock": time.perf_counter()}

    assert [compute(SMALL | {"methods": {"M": Scaled()}}, replicates=count)[1] for count in (3, 5)] == [3, 2]


def test_a_rerun_tries_failed_fits_again_on_the_same_samples(monkeypatch):
    source = """
        import os
        def mean(sample):
            if sample.replicate == 2 and 'SIMSTUDY_TEST_FULL' in os.environ:
                raise MemoryError
            return {'mean': sample.time.mean()}
    """
    monkeypatch.setenv("SIMSTUDY_TEST_FULL", "1")
    assert compute(study := write_study(source))[0].summary()["failed"][0] == 1
    monkeypatch.delenv("SIMSTUDY_TEST_FULL")
    assert compute(study)[0].replicates.equals(compute(study, out="clean")[0].replicates)


def test_a_stuck_fit_is_a_failure_after_the_timeout():
    source = "import time\ndef mean(sample):\n    time.sleep(60 * (sample.replicate == 1))\n    return {'v': 2}"
    problems = compute(write_study(source), timeout=0.5)[0].problems()
    assert problems[["count", "first_replicate"]].values.tolist() == [[1, 1]] and "0.5" in problems["reason"][0]


def test_a_method_that_changes_folder_moves_nothing(here):
    Path("elsewhere").mkdir()
    compute(write_study("import os\ndef mean(sample):\n    os.chdir('elsewhere')\n    return {'v': 2}"))
    assert Path.cwd() == here and not list(Path("elsewhere").iterdir())
    assert simstudy.load_results("results/study").summary()["failed"][0] == 0


def test_a_module_that_exits_gets_a_message(cli):
    result = cli("run", write_study(f"import sys\n{MEAN}\nsys.exit(0)"))
    assert result.status == 2 and "sys.exit" in result.err


def test_the_fingerprint_covers_the_parts_of_simstudy_that_are_used():
    from simstudy.plugins.own_code import own_code

    tests, rules = (own_code(frozenset([name])) for name in ("simstudy.methods.logrank", "simstudy.rules.auto"))
    assert tests.digest != rules.digest and "sklearn" in rules.libraries and "lifelines" not in tests.libraries


def test_a_helper_and_resampled_rows_reach_dask_workers(helper, here, monkeypatch):
    from distributed import LocalCluster

    Path("rows.csv").write_text("age\n50\n70\n")
    scenario = {"resample": {"file": "rows.csv", "columns": ["age"]}, "survival": {"law": "exponential"}}
    study = SMALL | {"scenarios": {"s": scenario}, "methods": {"M": lambda s: {"v": helper.K * s.X.max()}}}
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    Path("elsewhere").mkdir()
    with monkeypatch.context() as patch:  # so that the worker sees neither file
        patch.chdir("elsewhere")
        patch.setattr(sys, "path", [folder for folder in sys.path if folder != str(here)])
        cluster = LocalCluster(n_workers=1, threads_per_worker=1, **options)
    with cluster:
        assert first_mean(study, backend="dask", address=cluster.scheduler_address) == (140, 3)


def test_the_truth_follows_a_file_that_a_users_law_reads():
    law = "from pathlib import Path\nRATE = float(Path('rate.txt').read_text())\ndef hazard(t):\n    return RATE * t\n"
    Path("my_law.py").write_text(law)
    scenario = {"survival": {"_target_": "my_law.hazard"}, "horizon": 1}
    study = write_study(scenarios={"own": scenario}, methods=["Milestone"])
    for rate in (1, 2):
        Path("rate.txt").write_text(str(rate))
        os.utime("rate.txt", (rate, rate))  # a file that was written this instant is taken for an output
        assert compute(study)[0].summary()["truth"][0] == pytest.approx(math.exp(-rate))
