"""What is computed, stored and summarised."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from studies import MEAN, compute, write_study

import simstudy
from simstudy import InputError
from simstudy.engine.store import Store
from simstudy.fits.kinds import by_name_rules
from simstudy.fits.table import Fits, Reasons

pytestmark = pytest.mark.usefixtures("here")


def test_results_are_identical_here_and_in_two_workers(monkeypatch):
    monkeypatch.setattr("simstudy.engine.backends.WORTH_WORKERS_SECONDS", -1)
    settings = {"n": 100, "replicates": 6, "methods": ["Cox0", "L2Q1", "O1", "DG11", "Auto"]}
    one = compute("zhao_nonlinear", n_jobs=1, out="one", **settings)[0]
    two = compute("zhao_nonlinear", n_jobs=2, timeout=600, out="two", **settings)[0]  # a timeout needs workers
    assert_frame_equal(one.replicates, two.replicates, check_exact=True)
    assert list(one.replicates)[:8] == [
        "scenario",
        "n",
        "censoring",
        "replicate",
        "method",
        "measure",
        "value",
        "status",
    ]
    assert not one.summary()["failed"].any()


def test_a_methods_numbers_do_not_depend_on_the_others():
    everyone = compute("zhao_nonlinear", n=100, replicates=3)[0].replicates
    alone = compute("zhao_nonlinear", n=100, replicates=3, methods="DG01", out="alone")[0].replicates
    assert_frame_equal(everyone.query("method == 'DG01'").reset_index(drop=True), alone, check_exact=True)


def test_only_what_is_new_is_computed():
    study = write_study()
    assert compute(study)[1] == 6
    assert compute(study)[1] == 0
    assert compute(study, replicates=10)[1] == 4
    assert compute(study, replicates=10, n=[40, 30])[1] == 10
    grown, computed = compute(study, replicates=10, methods=["CoxPH", "mean"])
    assert computed == 10
    fresh = compute(study, replicates=10, methods=["CoxPH", "mean"], out="fresh")[0]
    assert_frame_equal(grown.replicates, fresh.replicates, check_exact=True)

    fewer, computed = compute(study, replicates=2)
    assert computed == 0 and set(fewer.replicates["replicate"]) == {0, 1} and set(fewer.replicates["n"]) == {30}


def test_changes_are_never_served_from_old_results_which_stay():
    source = """
        from helper import SHIFT
        def mean(sample, times=1):
            return {'mean': times * sample.time.mean() + SHIFT}
    """
    study, helper = write_study(source), Path("helper.py")

    def mean(**overrides):
        results, computed = compute(study, **overrides)
        return results.summary()["mean"][0], computed

    helper.write_text("SHIFT = 0")
    first = mean()[0]
    helper.write_text("SHIFT = 1")
    assert mean() == (pytest.approx(first + 1), 6)
    helper.write_text("SHIFT = 0")
    assert mean() == (first, 0)
    assert mean(**{"method.mean.times": 2}) == (pytest.approx(2 * first), 6)
    assert mean(**{"scenario.survival.scale": "3 * exp(x1)"}) == (pytest.approx(3 * first), 6)
    assert mean(seed=1)[0] != first


def test_misbehaving_methods_harm_no_other():
    source = f"""import numpy as np\n{MEAN}
def legacy(sample):
    return {{'draw': np.random.random()}}
def vandal(sample):
    np.random.seed(1)
    sample.X[:], sample.y['time'], sample.data['x1'] = 0, 1, 0
    if sample.replicate % 3 == 0:
        raise SystemExit('no luck')
    return {{'mean': np.nan if sample.replicate % 3 == 1 else 1}}
"""
    study, state = write_study(source, ["vandal", "mean", "legacy"]), np.random.get_state()[1].copy()
    results = compute(study)[0]
    calm = compute(study, methods=["mean", "legacy"], out="calm")[0].replicates
    assert_frame_equal(results.replicates.query("method != 'vandal'").reset_index(drop=True), calm)
    assert calm.query("method == 'legacy'")["value"].is_unique and (np.random.get_state()[1] == state).all()
    assert results.summary().iloc[0][["mean", "replicates", "failed"]].tolist() == [1, 6, 4]
    assert list(results.problems()["reason"]) == ["SystemExit: no luck", "returned NaN or infinity for mean"]


def test_summary_against_the_truth_and_paired_differences():
    source = """
        def noisy(sample):
            return {'log_hr_x1': sample.rng.normal(-2 + 0.5, 1), 'log_hr_x1_se': 1}
    """
    methods = {"Cox": "CoxPH", "noisy": {"_target_": "plugin.noisy"}}
    study = write_study(source, methods=methods, n=200, replicates=400, primary="log_hr_x1", censoring=0.3)
    results = compute(study, sigma=0.5)[0]
    cox, noisy = (row for _, row in results.summary().query("measure == 'log_hr_x1'").iterrows())
    assert_allclose([noisy.truth, noisy.bias, noisy.rmse, noisy.sd], [-2, 0.5, 1.25**0.5, 1], atol=0.15)
    assert_allclose([noisy.mcse, noisy.coverage, cox.coverage], [noisy.sd / 20, 0.921, 0.95], atol=0.04)
    assert abs(cox.achieved_censoring - 0.3) < 0.01
    wide = results.replicates.query("measure == 'log_hr_x1'").pivot(index="replicate", columns="method", values="value")
    gap = wide["Cox"] - wide["noisy"]
    assert_allclose(results.differences()[["mean", "mcse"]].iloc[0], [gap.mean(), gap.sem()])


def test_target_mcse_stops_at_the_same_counts_whatever_is_stored():
    study = write_study(n=[10, 100, 2000], target_mcse=0.01, min_replicates=10, max_replicates=200)
    summary = compute(study)[0].summary().query("measure == 'mean'")
    low, middle, high = summary["replicates"][::-1]
    assert (low, high) == (10, 200) and 10 < middle < 200 and (summary["mcse"] <= 0.01).tolist() == [False, True, True]
    compute(study, replicates=200)
    assert_frame_equal(compute(study)[0].summary().query("measure == 'mean'"), summary)


def test_sweeps_reach_the_scenarios_that_have_the_key():
    results = compute("li_cox", n=50, censoring=0, replicates=2, large_sample=[], sigma=[0.3, 0.6])[0]
    cells = results.summary()[["scenario", "sigma"]].drop_duplicates().fillna(0).values.tolist()
    assert cells == [
        ["weibull", 0.3],
        ["weibull", 0.6],
        ["lognormal", 0.3],
        ["lognormal", 0.6],
        ["inverse_gaussian", 0],
    ]


def test_the_folder_describes_itself_and_a_later_format_is_refused():
    compute(study := write_study(seed=5))
    manifest = json.loads((path := Path("results/study/run.json")).read_text())
    assert manifest["seed"] == 5 and manifest["versions"]["numpy"] == np.__version__
    assert manifest["study"]["scenarios"]["weibull"]["parameters"] == {"sigma": 0.52}
    path.write_text(json.dumps(manifest | {"format_version": 3}))
    for attempt in (lambda: simstudy.load_results("results/study"), lambda: compute(study)):
        with pytest.raises(InputError, match="result format 3"):
            attempt()


def test_the_store_merges_files_and_survives_a_merge_cut_short(here):
    store = Store(here)
    values, curves = {"x": np.arange(200.0)}, {"c": {r: np.full((2, 2), 1.0 * r) for r in range(2)}}
    outputs = by_name_rules(values, curves)
    fits = Fits(np.arange(200), np.zeros(200, np.int8), Reasons.of([""] * 200), {}, values, curves, outputs)
    for r in (*range(100), *range(150, 200)):
        store.append("a", "b", fits.take(slice(r, r + 1)))
    store.append("a", "b", fits.take(slice(20)))
    assert len(list(here.glob("replicates/a/b/*"))) <= 64
    assert store.missing("a", "b", 210) == [range(100, 150), range(200, 210)]
    store.append("a", "b", fits.take(slice(100, 150)))
    store.compact("a", "b")
    assert [path.name for path in here.glob("replicates/a/b/*")] == ["0-199.parquet"]
    read = store.read("a", "b", 180)
    assert read.values["x"].tolist() == list(range(180)) and list(read.curves["c"]) == [0, 1]


def test_a_long_run_is_merged_into_files_of_limited_size(here, monkeypatch):
    monkeypatch.setattr("simstudy.engine.store.MOST_MERGED", 40)
    store = Store(here)
    values = {"x": np.arange(100.0)}
    fits = Fits(
        np.arange(100), np.zeros(100, np.int8), Reasons.of([""] * 100), {}, values, {}, by_name_rules(values, {})
    )
    for first in range(0, 100, 10):
        store.append("a", "b", fits.take(slice(first, first + 10)))
    store.append("a", "b", fits.take(slice(30, 50)))  # as a merge that was cut short leaves it
    store.compact("a", "b")
    files = sorted(path.stem for path in here.glob("replicates/a/b/*"))
    assert files == ["0-29", "30-69", "70-99"]
    assert store.read("a", "b", 100).values["x"].tolist() == list(range(100))
