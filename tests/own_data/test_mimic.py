from pathlib import Path

import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from lifelines.datasets import load_gbsg2, load_rossi
from sksurv.datasets import load_whas500
from studies import compute, summarise

import simstudy


def whas500():
    X, y = load_whas500()
    return X.assign(time=y["lenfol"], event=y["fstat"].astype(int))


# The first has a steep early hazard, and the second heavy ties.
PUBLIC = {
    "whas500": (whas500, "time", "event", "gender", "age,bmi,chf,hr"),
    "rossi": (load_rossi, "week", "arrest", "fin", "age,prio,wexp"),
    "gbsg2": (load_gbsg2, "time", "cens", "horTh", "age,tgrade,pnodes,progrec"),
}


def mimic(cli, name):
    load, time, event, arm, covariates = PUBLIC[name]
    data = load()
    data.to_csv("trial.csv", index=False)
    columns = ["--time", time, "--event", event, "--treatment", arm, "--covariates", covariates]
    assert cli("mimic", "trial.csv", *columns, "--output", "copy").status == 0
    return data[time], data[event]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_mimic_has_the_real_curve_and_share_of_events(cli, name):
    time, event = mimic(cli, name)
    sample = simstudy.load_scenario("copy/scenario.yaml").sample(40_000, seed=5)
    grid = np.linspace(0, np.quantile(time, 0.95), 500)
    real = KaplanMeierFitter().fit(time, event).predict(grid)
    simulated = KaplanMeierFitter().fit(sample["time"], sample["event"]).predict(grid)
    assert np.abs(real - simulated).max() < 0.03 and abs(sample["event"].mean() - event.mean()) < 0.02


def test_the_effect_is_swept_and_the_rows_count_but_stay_out_of_the_results(cli):
    mimic(cli, "whas500")
    settings = {"replicates": 10, "n": 300, "effect": [0, -0.5]}
    truth = summarise("copy/study.yaml", "log_hr_treated", **settings)["truth"]
    assert truth.iloc[0] == pytest.approx(0, abs=1e-3) and -0.51 < truth.iloc[-1] < -0.2

    patients = whas500()["bmi"].astype(str)[lambda bmi: bmi.str.len() > 7]
    written = b"".join(path.read_bytes() for path in Path("results").rglob("*.*"))
    assert len(patients) > 100 and sum(bmi.encode() in written for bmi in patients) == 0

    assert compute("copy/study.yaml", **settings)[1] == 0
    whas500()[:-1].to_csv("trial.csv", index=False)
    assert compute("copy/study.yaml", **settings)[1] > 0
