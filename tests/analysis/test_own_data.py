import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines.datasets import load_gbsg2, load_rossi
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from samples import trial
from scipy.special import expit

import simstudy
from simstudy import InputError, compare_models, evaluate_rule
from simstudy.analysis.dataset import load_dataset

pytestmark = pytest.mark.usefixtures("here")
DATA = load_gbsg2()[::6].assign(tsize=lambda d: d["tsize"] / 8)[["time", "cens", "horTh", "tgrade", "tsize"]]
CSV = DATA.to_csv(index=False)
ROSSI = ["--time", "week", "--event", "arrest", "--covariates", "fin,age,race,wexp,mar,paro,prio"]


def load(text, **options):
    Path("data.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_dataset("data.csv", "time", "cens", ["horTh", "tgrade", "tsize"], {}, **options)


def edited(column, row, value):
    data = DATA.astype(object)
    data.iloc[row, data.columns.get_loc(column)] = value
    return data.to_csv(index=False)


SAVED = {
    "semicolons and decimal commas": DATA.to_csv(index=False, sep=";", decimal=","),
    "tabs": DATA.to_csv(index=False, sep="\t"),
    "Windows": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title and empty rows": "Trial, final export\n\n" + CSV.replace("\n", "\n,,,,\n", 5) + "\n\n",
    "letter case and spaces": CSV.replace("horTh", " HORTH ").replace("yes", "Yes ", 3),
    "words for the status": DATA.assign(cens=DATA["cens"].map({1: "Dead", 0: "alive"})).to_csv(index=False),
    "thousands": DATA.assign(time=DATA["time"].map("{:,}".format)).to_csv(index=False),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_files_as_people_save_them(text):
    dataset = load(text)
    expected = np.column_stack(
        [DATA["horTh"] == "yes", DATA["tgrade"] == "II", DATA["tgrade"] == "III", DATA["tsize"]]
    )
    assert_allclose(dataset.X, expected)
    assert dataset.y.tolist() == list(zip(DATA["cens"], DATA["time"])) and not dataset.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DATA.assign(cens=DATA["cens"] + 1).to_csv(index=False), "coded 1/2.*--event-value 2"),
        (edited("cens", 0, 2), "coded 0/1/2"),
        (edited("time", 3, -1), "negative time in line 5"),
        (edited("tsize", 3, "<0.5"), "line 5 has '<0.5'"),
        (edited("time", 3, "2020-01-01"), "must hold numbers"),
        (DATA.assign(cens=0).to_csv(index=False), "no events"),
        (DATA.assign(tsize=1, time="1,234").to_csv(index=False), "--decimal"),
        (CSV.replace("tsize", "tsiz"), "Did you mean 'tsiz'"),
        (CSV + "1,1,no,I,1,5\n", "has 6 fields"),
        (CSV.replace("yes", "sí").encode("cp1252"), "--encoding"),
        ("", "empty"),
    ],
    ids=range(11),
)
def test_ambiguous_or_bad_files_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_missing_rows_are_named_and_the_event_can_be_chosen():
    assert load(edited("tsize", 3, "NA")).notes == [
        "1 of 115 rows have missing values and are left out: tsize (line 5)."
    ]
    assert np.flatnonzero(load(edited("cens", 7, 2), event_value="2").y["event"]).tolist() == [7]


def test_accuracy_json_and_plot(cli):
    load_rossi().to_parquet("rossi.parquet")
    result = cli("accuracy", "rossi.parquet", *ROSSI, "--json", "--bootstrap", "50")
    models = json.loads(result.out)
    assert list(models) == ["cox", "weibull", "lognormal", "threshold"] and "Horizon: 52" in result.err
    assert_allclose(
        [models["cox"][m] for m in ("r2", "l2", "r2_sh", "r2_sph")], [0.068, 1, 0.0579, 0.2807], atol=6e-4
    )
    assert all(m["r2_interval"][0] < m["r2"] < m["r2_interval"][1] for m in models.values())
    assert Path("rossi-cox-snell.png").exists()


def test_cross_validation_removes_the_optimism_of_noise():
    def r2_sph(seed, folds):
        X, y, _ = trial(seed, n=200, p=42)
        data = pd.DataFrame(X[:, 2:]).add_prefix("x").assign(t=y["time"], d=y["event"])
        return compare_models(data, "t", "d", list(data)[:40], ["cox"], folds=folds, bootstrap=0).models[
            "cox"
        ]["r2_sph"]

    inside, outside = (np.mean([r2_sph(seed, folds) for seed in range(15)]) for folds in (0, 5))
    assert inside > 0.25 and abs(outside) < 0.08


def test_a_column_of_predictions_is_scored():
    X, y, _ = trial(0)
    data = pd.DataFrame({"t": y["time"], "d": y["event"], "mine": np.exp(X[:, 1])})
    scored = compare_models(data, "t", "d", predicted="mine", horizon=2).models["mine"]
    assert scored["r2"] == pytest.approx(simstudy.prediction_accuracy(y, data["mine"], 2).r2)
    assert np.isnan(scored["r2_sh"]) and "exceed the horizon" in scored["notes"][0]


def frame(seed, n):
    X, y, a = trial(seed, n)
    return pd.DataFrame(X, columns=list("wxyz")).assign(
        t=y["time"], d=y["event"], arm=np.where(a > 0, "new", "control")
    )


def test_rule_speaks_in_the_datas_own_words(cli):
    data = frame(0, 600)
    data.loc[4, "z"] = None
    data.to_csv("trial.csv", index=False)
    result = cli(
        "rule",
        "trial.csv",
        "--time",
        "t",
        "--event",
        "d",
        "--treatment",
        "arm",
        "--covariates",
        "w,x,y,z",
        "--json",
    )
    answer, rows = json.loads(result.out), pd.read_csv("trial-recommendations.csv")
    assert (
        answer["rule"][-1].startswith("If w >")
        and ": new" in answer["rule"][-1]
        and answer["missing"] == {"z": [6]}
    )
    assert min(gain["lower"] for gain in answer["gain"].values()) > 0
    assert len(rows) == 600 and rows["recommendation"].isna().tolist() == list(data["z"].isna())
    assert np.mean((rows["recommendation"] == "new") == (data["w"] > 0)) > 0.9


def test_days_and_years_and_row_order_give_the_same_answer():
    settings = ("time", "cens", "horTh", ["age", "tgrade", "pnodes", "progrec"])
    data = load_gbsg2()
    days = evaluate_rule(data, *settings)
    years = evaluate_rule(data.assign(time=data["time"] / 365.25).sample(frac=1, random_state=0), *settings)
    assert_allclose(np.multiply(years.value, 365.25), days.value, rtol=1e-6)
    assert_frame_equal(
        years.recommendations.sort_index().drop(columns="score"), days.recommendations.drop(columns="score")
    )


def test_the_value_interval_covers_even_for_a_rule_that_overfits():
    """Nothing matters here, so every rule's value is E min(T, 1). Scored in-sample, Q would look far better."""
    estimates = []
    for seed in range(100):
        rng = np.random.default_rng(seed)
        data, (T, C) = (
            pd.DataFrame(rng.normal(size=(200, 15))).add_prefix("x"),
            rng.exponential([[1], [3]], (2, 200)),
        )
        data = data.assign(t=np.minimum(T, C), d=T <= C, a=rng.integers(2, size=200))
        estimates.append(evaluate_rule(data, "t", "d", "a", list(data)[:15], 0.5, "Q", horizon=1).value)
    estimate, lower, upper = np.transpose(estimates) - (1 - np.exp(-1))
    assert 0.87 <= np.mean((lower < 0) & (upper > 0)) < 1 and abs(estimate.mean()) < 0.015


def test_poor_overlap_and_a_flipped_propensity_are_caught():
    data = frame(1, 500).assign(p=lambda d: expit(2.5 * d["x"]))
    data["arm"] = np.random.default_rng(0).random(500) < data["p"]
    settings = ("t", "d", "arm", ["w", "x"])
    assert any("Poor overlap" in note for note in evaluate_rule(data, *settings, method="Cox").notes)
    assert evaluate_rule(data, *settings, "p", "Cox").arms == ["0", "1"]
    with pytest.raises(InputError, match="chance of '1'"):
        evaluate_rule(data.assign(p=1 - data["p"]), *settings, "p", "Cox")
