from pathlib import Path

import pandas as pd
import pytest

import simstudy

pytestmark = pytest.mark.usefixtures("here")
SMALL = {"n": [100, 200, 400], "methods": "Cox1", "replicates": 150, "n_jobs": 1}


def test_a_verdict_that_an_alternative_changes_names_its_assumption():
    report = simstudy.reproduce("zhao-3", alternatives=True, **SMALL)
    claim = report.claims.set_index("claim").loc["censoring_is_58_percent"]
    assert claim[["verdict", "verdict_as_run"]].tolist() == ["depends on an assumption", "reproduced"]
    assert "arm_coding" in claim["depends_on"]
    assert pd.read_csv("results/alternatives.csv")["verdict"].tolist() == ["not reproduced"]


def test_a_changed_scenario_passes_no_verdict_on_the_paper():
    report = simstudy.reproduce("li-a2", sigma=0.2, scenarios="weibull", n=100, censoring=0, replicates=10, n_jobs=1)
    page = Path("results/report.html").read_text()
    assert set(report.claims["verdict"]) == {"not judged"} and "as printed in the paper" not in page
