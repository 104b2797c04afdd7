import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lifelines.datasets import load_gbsg2
from numpy.testing import assert_allclose, assert_array_equal
from samples import trial
from scipy.special import expit

from simstudy import InputError, evaluate_rule, load_rule
from simstudy.own_data.rule import METHODS

pytestmark = pytest.mark.usefixtures("here")
COMMAND = [
    "rule",
    "trial.csv",
    "--time",
    "t",
    "--event",
    "d",
    "--treatment",
    "arm",
    "--covariates",
    "w,x,site",
]


def frame(seed, n):
    """The new arm is better where w is positive."""
    X, y, a = trial(seed, n)
    data = pd.DataFrame({"w": X[:, 0], "x": X[:, 1], "site": np.where(X[:, 2] > 0, "North", "South")})
    return data.assign(t=y["time"], d=y["event"], arm=np.where(a > 0, "new", "control"))


def noise(seed, n=200, covariates=15):
    rng = np.random.default_rng(seed)
    T, C = rng.exponential([[1], [3]], (2, n))
    data = pd.DataFrame(rng.normal(size=(n, covariates))).add_prefix("x")
    return data.assign(t=np.minimum(T, C), d=T <= C, a=rng.integers(2, size=n))


def test_a_clear_rule_is_given_in_the_datas_own_words(cli):
    data = frame(0, 600)
    data.loc[4, "x"] = None
    data.to_csv("trial.csv", index=False)
    result = cli(*COMMAND, "--json")
    answer = json.loads(result.out)
    rows = pd.read_csv("trial-recommendations.csv")
    assert answer["tailoring_helps"] is True
    assert result.err.startswith("Tailoring helps.")
    assert answer["rule"][-1].startswith("If w >")
    assert ": new" in answer["rule"][-1]
    assert answer["missing"] == {"x": [6]}
    assert rows["recommendation"].isna().tolist() == list(data["x"].isna())
    assert np.mean((rows["recommendation"] == "new") == (data["w"] > 0)) > 0.9


@pytest.mark.parametrize(("factor", "sureness"), [(1, "That choice is uncertain"), (3, "That choice is clear")])
def test_without_evidence_everyone_gets_one_arm(cli, factor, sureness):
    data = frame(1, 300).assign(t=np.random.default_rng(0).exponential(size=300), d=True)
    data.loc[data["arm"] == "new", "t"] *= factor
    data.to_csv("trial.csv", index=False)
    out = cli(*COMMAND, "--method", "Q").out
    rows = pd.read_csv("trial-recommendations.csv")
    assert out.startswith("These data do not show that tailoring helps.")
    assert sureness in out
    assert "If " not in out
    assert rows["recommendation"].nunique() == 1
    assert factor == 1 or set(rows["recommendation"]) == {"new"}
    assert_array_equal(rows["exploratory_recommendation"] == "new", rows["score"] > 0)
    assert "Exploratory, and not for treating" in cli(*COMMAND, "--method", "Q", "--exploratory").out


def test_on_noise_the_intervals_cover_and_nothing_is_found():
    """Every rule's value is E min(T, 1) here. Scored in-sample, Q would look far better."""
    names = [f"x{j}" for j in range(15)]
    found = [evaluate_rule(noise(seed), "t", "d", "a", names, 0.5, "Q", horizon=1) for seed in range(60)]
    estimate, lower, upper = np.transpose([each.value for each in found]) - (1 - np.exp(-1))
    assert np.mean((lower < 0) & (upper > 0)) >= 0.9
    assert abs(estimate.mean()) < 0.02
    assert np.mean(upper - lower) < 0.25
    assert np.mean([each.gain["1"].lower < 0 < each.gain["1"].upper for each in found]) >= 0.9
    assert sum(each.tailoring_helps for each in found) <= 1
    assert not any("overlap" in note for each in found for note in each.notes)


@pytest.mark.parametrize("method", METHODS)
def test_origins_units_arm_names_and_row_order_do_not_matter(method):
    data = load_gbsg2()[::2]
    moved = data.assign(
        age=data["age"] + 20230600,
        progrec=data["progrec"] / 1000,
        time=data["time"] / 365.25,
        horTh=data["horTh"].map({"no": "Usual", "yes": "Tamoxifen"}),
    ).sample(frac=1, random_state=0)
    settings = ("time", "cens", "horTh", ["age", "tgrade", "progrec"])
    days, years = (evaluate_rule(d, *settings, method=method, folds=3) for d in (data, moved))
    assert_allclose(np.multiply(years.value, 365.25), days.value, rtol=1e-6)
    assert_allclose(np.multiply(years.gain["Usual"], 365.25), days.gain["no"], atol=1e-3)
    assert_array_equal(
        years.rule.predict_exploratory(moved.sort_index()) == "Usual",
        days.rule.predict_exploratory(data) == "no",
    )


def test_a_cut_on_a_date_prints_in_full():
    data = frame(0, 400).assign(w=lambda d: 20230615 + np.ceil(4 * d["w"]))
    lines = evaluate_rule(data, "t", "d", "arm", ["w"], method="Cox").description.lines
    assert lines[0].startswith("If w ≤ 20230615: control")


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_rule_gives_the_same_recommendations(method):
    data = frame(2, 300).assign(arm=lambda d: 1 + (d["arm"] == "new"))
    found = evaluate_rule(data, "t", "d", "arm", ["w", "x", "site"], method=method, folds=2)
    found.rule.save("rule.json")
    for rule in (load_rule("rule.json"), pickle.loads(pickle.dumps(found.rule))):
        assert_allclose(rule.decision_function(data), found.recommendations["score"])
        assert rule.predict(data).tolist() == found.recommendations["recommendation"].astype(int).tolist()


@pytest.fixture
def saved(cli):
    frame(0, 400).to_csv("trial.csv", index=False)
    assert cli(*COMMAND, "--method", "Cox", "--save", "rule.json").status == 0


@pytest.mark.usefixtures("saved")
def test_recommend_reads_new_patients_as_they_are_typed(cli):
    Path("new.csv").write_text("March\nID;Site;X;W\n=A1;north;0;1,5\n007;SOUTH;0,2;-2\nc;South;;1\n")
    result = cli("recommend", "rule.json", "new.csv", "--output", "out.csv")
    rows = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert rows["recommendation"].tolist() == ["new", "control", ""]
    assert rows["ID"].tolist() == ["'=A1", "007", "c"]
    assert "get no recommendation: x (line 5)" in result.out


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    ("text", "cause"),
    [("w,site\n1,North", "Unknown column 'x'"), ("w,x,site\n1,1,North\n1,1,East", "level 'East' in line 3")],
)
def test_recommend_names_what_it_cannot_use(cli, text, cause):
    Path("new.csv").write_text(text)
    result = cli("recommend", "rule.json", "new.csv")
    assert result.status == 2
    assert cause in result.err


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format version 2"),
        ({"format": "other"}, "not a rule"),
        ({"contrast": {"kind": "os.system"}}, "damaged at contrast"),
        ({"contrast": {"kind": "linear", "intercept": 0, "coef": [1]}}, "do not fit together"),
    ],
)
def test_a_damaged_rule_is_refused(change, cause):
    path = Path("rule.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        load_rule(path)


@pytest.mark.usefixtures("saved")
@pytest.mark.parametrize("option", ["--output", "--save"])
def test_only_earlier_outputs_are_replaced(cli, option):
    Path("precious.csv").write_text("my,own\n")
    assert "simstudy did not write it" in cli(*COMMAND, option, "precious.csv").err
    assert Path("precious.csv").read_text() == "my,own\n"
    assert cli(*COMMAND, "--method", "Q", "--save", "rule.json").status == 0


def test_poor_overlap_and_a_flipped_propensity_are_caught():
    data = frame(1, 500).assign(p=lambda d: expit(2.5 * d["x"]))
    data["arm"] = np.random.default_rng(0).random(500) < data["p"]
    settings = ("t", "d", "arm", ["w", "x"])
    assert any("Poor overlap" in note for note in evaluate_rule(data, *settings, method="Cox").notes)
    assert evaluate_rule(data, *settings, "p", "Cox").rule.arms == (False, True)
    with pytest.raises(InputError, match="chance of '1'"):
        evaluate_rule(data.assign(p=1 - data["p"]), *settings, "p", "Cox")
