import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines.datasets import load_gbsg2, load_rossi
from numpy.testing import assert_allclose
from samples import trial

import simstudy
from simstudy import InputError, compare_models

pytestmark = pytest.mark.usefixtures("here")
ROSSI = ["--time", "week", "--event", "arrest", "--covariates", "fin,age,race,wexp,mar,paro,prio"]
MEASURES = ("r2", "l2", "r2_sh", "r2_sph")


def frame(X, T, C):
    return pd.DataFrame(X).add_prefix("x").assign(t=np.minimum(T, C), d=T <= C)


def test_in_sample_values_json_and_plot(cli):
    load_rossi().to_parquet("rossi.parquet")
    result = cli("accuracy", "rossi.parquet", *ROSSI, "--json", "--bootstrap", "50", "--folds", "0")
    models = json.loads(result.out)
    assert list(models) == ["cox", "weibull", "lognormal", "threshold"]
    assert "114 events (arrest = 1). Horizon: 52" in result.err
    assert_allclose([models["cox"][m] for m in MEASURES], [0.068, 1, 0.0579, 0.2807], atol=2e-3)
    assert all(m["r2_interval"][0] < m["r2"] < m["r2_interval"][1] for m in models.values())
    assert Path("rossi-cox-snell.png").exists()


def test_only_an_earlier_plot_is_replaced(cli):
    load_rossi().to_csv("rossi.csv")
    Path("mine.png").write_text("a photograph")
    command = ["accuracy", "rossi.csv", *ROSSI, "--models", "cox", "--bootstrap", "0", "--plot"]
    assert [cli(*command, name).status for name in ("mine.png", "a.pdf", "a.pdf", "a.png", "a.png")] == [
        2,
        0,
        0,
        0,
        0,
    ]
    assert Path("mine.png").read_text() == "a photograph"


def test_noise_explains_nothing_by_default():
    found = []
    for seed in range(30):
        rng = np.random.default_rng(seed)
        data = frame(rng.normal(size=(150, 20)), rng.exponential(size=150), rng.uniform(0, 3, 150))
        found.append(compare_models(data, "t", "d", list(data)[:20], ["cox"], bootstrap=60).models["cox"])
    r2 = np.array([cox["r2"] for cox in found])
    assert r2.mean() < 0.02
    assert 0.3 < np.mean(r2 == 0) < 0.8  # predictions point the wrong way about half the time
    assert sum(cox["r2_interval"][0] == 0 for cox in found) >= 27
    assert sum(cox["r2_sph_interval"][0] < 0 < cox["r2_sph_interval"][1] for cox in found) >= 26


def test_fitting_widens_the_intervals():
    """On noise, the covariance between folds is about as large as the sampling variance."""
    rng = np.random.default_rng(0)
    data = frame(rng.normal(size=(600, 20)), rng.exponential(size=600), np.inf)
    found = compare_models(data, "t", "d", list(data)[:20], ["cox"], predicted=None, horizon=2).models["cox"]
    fixed = compare_models(data, "t", "d", predicted="x0", horizon=2).models["x0"]
    assert 1.2 < np.ptp(found["r2_sph_interval"]) / np.ptp(fixed["r2_sph_interval"]) < 2


def test_censoring_that_depends_on_a_covariate_is_allowed_for():
    rng = np.random.default_rng(0)
    x = rng.normal(size=20_000)
    T = rng.exponential(np.exp(-x))
    C = rng.exponential(2 * np.exp(-0.7 * x))
    options = {"models": ["cox"], "horizon": 1.5, "folds": 2, "bootstrap": 0}
    uncensored = compare_models(frame(x, T, np.inf), "t", "d", ["x0"], **options).models["cox"]
    found = compare_models(frame(x, T, C), "t", "d", ["x0"], **options)
    unweighted = simstudy.prediction_accuracy(found.data.y, -x, 1.5).r2
    assert_allclose([found.models["cox"][m] for m in MEASURES], [uncensored[m] for m in MEASURES], atol=0.012)
    assert unweighted > uncensored["r2"] + 0.02
    assert not found.notes


@pytest.mark.parametrize(("effect", "horizon", "warning"), [(-1.5, None, "Poor overlap"), (0, 3, "Under a fifth")])
def test_advice_on_the_horizon_works_when_followed(effect, horizon, warning):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=1000)
        data = frame(x, rng.exponential(np.exp(-x)), rng.exponential(np.exp(effect * x)))
        options = {"models": ["cox"], "folds": 2, "bootstrap": 0}
        (note,) = compare_models(data, "t", "d", ["x0"], horizon=horizon, **options).notes
        advised = float(re.search(r"--horizon ([\d.]+\d)", note)[1])
        assert note.startswith(warning)
        assert not compare_models(data, "t", "d", ["x0"], horizon=advised, **options).notes


def test_a_curves_shape_earns_no_r2_sh():
    data = load_gbsg2().assign(noise=np.random.default_rng(0).normal(size=686))
    found = compare_models(data, "time", "cens", ["noise"], folds=0, bootstrap=0)
    assert all(abs(model["r2_sh"]) < 0.004 for model in found.models.values())


def test_origins_units_and_row_order_do_not_matter():
    data = load_gbsg2()[::2]
    moved = data.assign(age=data["age"] + 20230600, tsize=data["tsize"] / 25.4, time=data["time"] / 365.25)
    settings = ("time", "cens", ["age", "tsize", "tgrade"])
    found, again = (compare_models(d, *settings, folds=4, bootstrap=20).models for d in (data, moved[::-1]))
    for name in found:
        for key in (*MEASURES, *(f"{m}_interval" for m in MEASURES)):
            assert_allclose(again[name][key], found[name][key], atol=1e-5)


def test_an_event_at_time_zero_is_named_by_its_line():
    data = load_rossi()
    data.loc[2, "week"] = 0
    data.to_csv("rossi.csv")
    with pytest.raises(InputError, match=r"time 0 \(line 4\)"):
        compare_models("rossi.csv", "week", "arrest", ["age"], ["weibull"])
    with pytest.raises(InputError, match=r"time 0 \(line 4\)"):
        simstudy.evaluate_rule("rossi.csv", "week", "arrest", "fin", ["age"], scale="log")


def test_a_column_of_predictions_is_scored():
    X, y, _ = trial(0)
    data = pd.DataFrame({"t": y["time"], "d": y["event"], "mine": np.exp(X[:, 1]), "wrong": np.exp(-X[:, 1])})
    scored = compare_models(data, "t", "d", predicted="mine", horizon=2).models["mine"]
    assert scored["r2"] == pytest.approx(simstudy.prediction_accuracy(y, data["mine"], 2).r2)
    assert np.isnan(scored["r2_sh"])
    assert "exceed the horizon" in scored["notes"][0]
    assert compare_models(data, "t", "d", predicted="wrong", horizon=2).models["wrong"]["r2"] == 0
