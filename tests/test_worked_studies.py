"""The worked and published studies, each held to its own claims."""

import runpy
from pathlib import Path

import pytest
from studies import compute, verdicts

from simstudy.config.request import load_study

pytestmark = pytest.mark.usefixtures("here")
EXPERIMENTS = Path(__file__).parents[1] / "experiments"


@pytest.mark.parametrize("name", ["clusters", "hidden_confounder", "competing_risks"])
def test_a_worked_study_shows_what_it_says(name):
    assert verdicts(compute(EXPERIMENTS / name / "study.yaml")[0])["verdict"].tolist() == ["reproduced"] * 2


@pytest.mark.parametrize("name", ["morris_tutorial", "delayed_effect"])
def test_the_published_figures_are_reproduced(name):
    assert verdicts(compute(name)[0])["verdict"][0] == "reproduced"


def test_a_changed_study_passes_no_verdict_on_the_paper_but_a_users_own_claim_does():
    assert verdicts(compute("delayed_effect", alpha=0.05, delay=4, median=12)[0])["verdict"][0] == "not judged"
    claims = load_study("delayed_effect", {}).study.claims
    mine = {"defaults": ["delayed_effect"], "alpha": 0.05, "claims": claims}
    assert verdicts(compute(mine, delay=4, median=12)[0])["verdict"][0] == "not reproduced"


def test_rules_on_a_mimic_beat_the_worse_arm():
    results = runpy.run_path(str(EXPERIMENTS / "gbsg2_mimic/run.py"))["compare_rules"](3, n_jobs=1)
    values = results.summary().query("measure == 'value'")["mean"]
    truth = results.truth().iloc[0]
    assert len(values) == 4 and values.between(min(truth["all +1"], truth["all −1"]), truth["optimal"]).all()
