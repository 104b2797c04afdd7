"""A Hydra user's habits, and names and settings that could be misread."""

from pathlib import Path

import pytest
import yaml
from studies import compute, summarise, write_study

import simstudy
from simstudy import InputError

pytestmark = pytest.mark.usefixtures("here")
ECHO = "def mean(sample, k=0):\n    return {'v': k}"
SCENARIO = {"covariates": {"x": "norm"}, "survival": {"law": "exponential"}}


def composed(cli, *words):
    result = cli("run", *words, "--cfg", "job")
    assert result.status == 0 and not Path("results").exists()
    return yaml.safe_load(result.out)


def test_groups_have_defaults_and_can_be_chosen_and_swept(cli):
    Path("survival").mkdir()
    for name, rate in (("fast", 10), ("slow", 0.1)):
        Path(f"survival/{name}.yaml").write_text(f"law: exponential\nrate: {rate}")
    Path("mine.yaml").write_text("defaults:\n  - survival: fast\n  - _self_\ncovariates: {x: norm}")
    study = write_study(scenarios=["mine"], n=500)
    assert composed(cli, study)["scenarios"]["mine"]["survival"]["rate"] == 10
    assert composed(cli, study, "survival=slow")["scenarios"]["mine"]["survival"]["rate"] == 0.1
    assert cli("run", study, "-m", "survival=fast,slow").status == 0
    means = simstudy.load_results("results/study").summary().query("measure == 'mean'")["mean"]
    assert means.tolist() == pytest.approx([0.1, 10], rel=0.1)


def test_keys_are_added_and_removed(cli):
    config = composed(
        cli, "morris_tutorial", "+scenario.censoring.law=exponential", "~methods.Cox", "~scenario.horizon"
    )
    scenario = config["scenarios"]["morris"]
    assert scenario["censoring"] == {"law": "exponential"} and scenario.get("horizon") is None
    assert list(config["methods"]) == ["Weibull", "Exponential"]


def test_interpolation_follows_the_sweep():
    scenario = {**SCENARIO, "parameters": {"b": 0}}
    scenario["survival"] = {"law": "exponential", "log_hazard_ratio": "${parameters.b} * x"}
    methods = {"Cox": {"defaults": ["CoxPH"], "measures": ["log_hr"]}, "M": {"_target_": "plugin.mean", "k": "${n}"}}
    study = write_study(ECHO, scenarios={"s": scenario}, methods=methods, replicates=2)
    assert summarise(study, "log_hr_x", b=[1, 2])["truth"].tolist() == [1, 2]
    assert summarise(study, "v", n=[20, 40])["mean"].tolist() == [20, 40]


def test_nested_targets_are_instantiated():
    total = {"_target_": "builtins.sum", "_args_": [[{"_target_": "math.sqrt", "_args_": [16]}, 1]]}
    method = {"_target_": "plugin.mean", "k": total, "f": {"_target_": "builtins.pow", "_partial_": True, "exp": 2}}
    study = write_study("def mean(sample, k, f):\n    return {'v': f(k)}", methods={"M": method})
    assert summarise(study, "v")["mean"].tolist() == [25]


@pytest.mark.parametrize("setting", ["method.ICO.baseline=maybe", "method.ICO.floor=low", "method.CoxPH.ties=3"])
def test_settings_are_checked_by_type(cli, setting):
    result = cli("run", "zhao_linear", "methods=ICO,CoxPH", setting)
    assert result.status == 2 and setting.split(".")[2].split("=")[0] in result.err


def test_no_means_false():
    settings = {"scenarios": "cox_cox", "methods": "ICO", "n": 60, "replicates": 2}
    values = [
        summarise("zhao_linear", "value", **settings, **{"method.ICO.baseline": word})["mean"].item()
        for word in ("no", False, True)
    ]
    assert values[0] == values[1] != values[2]


@pytest.mark.parametrize("name", ["pi", "lambda", "bias", "origin"])
def test_a_parameter_may_have_a_name_that_we_use(name):
    scenario = {"parameters": {name: 1}, "survival": {"law": "exponential", "rate": name}}
    study = write_study(scenarios={"s": scenario}, n=2000, sweep={name: [0.5, 4]})
    summary = summarise(study, "mean")
    assert summary[name].tolist() == [0.5, 4] and summary["mean"].tolist() == pytest.approx([2, 0.25], rel=0.05)


def test_levels_are_never_compared_by_the_alphabet():
    scenario = {"covariates": {"g": {"levels": ["low", "mid", "high"]}}, "treatment": {"probability": "g >= 'mid'"}}
    with pytest.raises(InputError, match="g == 'mid' or g == 'high'"):
        simstudy.load_scenario(SCENARIO | scenario)


def test_a_predictor_of_400_terms():
    predictor = " + ".join(f"0.01 * x{j}" for j in range(1, 401))
    scenario = {"covariates": {"x1..x400": "norm"}, "survival": {"law": "exponential", "log_hazard_ratio": predictor}}
    assert simstudy.load_scenario(scenario).sample(10).shape == (10, 402)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [1, 1]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40)), "aliases"),
        ("scenarios: &s [*s]", "alias"),
    ],
)
def test_yaml_that_would_never_end_is_refused(text, cause):
    Path("bad.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        compute("bad.yaml")


@pytest.mark.parametrize(
    "key", [{"primary": "maen"}, {"claims": {"c": {"statement": "…", "measure": "maen", "above": 0}}}]
)
def test_a_misspelt_measure_is_refused_after_one_replicate(key):
    with pytest.raises(InputError, match="Did you mean 'mean'"):
        compute(write_study(**key, replicates=1000))
    assert [path.name for path in Path().rglob("*.parquet")] == ["0-0.parquet"]
