"""Claims, and text that must stay text."""

import re
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats
from studies import compute, verdicts, write_study

from simstudy.report.plots.choosing import study_figures
from simstudy.report.plots.layout import draw

pytestmark = pytest.mark.usefixtures("here")

SOURCE = """
    def low(sample):
        return {'x': sample.time.mean()}
    def high(sample):
        return {'x': sample.time.mean() + 0.01 + 0.001 * sample.rng.normal()}
    def wild(sample):
        return {'x': 5 * sample.time.mean()}
"""


def claim(first="high", **criterion):
    return {
        "statement": "…",
        "measure": "x",
        "of": {"method": first},
        "minus": {"method": "low"},
        **criterion,
    }


CLAIMS = {
    "true": claim(above=0.005),  # far below the spread of x, so that only pairing can show it
    "false": claim(below=0),
    "knife_edge": claim(above=0.01),
    "varies": claim("wild", statistic="sd", above=0),
    "partly_true": claim(["high", "wild"], between=[0, 0.1]),
    "not_run": claim(where={"n": [30, 99]}, above=0),
}


def test_verdicts_and_their_intervals():
    results = compute(write_study(SOURCE, ["low", "high", "wild"], claims=CLAIMS, replicates=100))[0]
    table = verdicts(results).set_index("claim")
    yes, no, unsure = "reproduced", "not reproduced", "inconclusive"
    assert table["verdict"].tolist() == [yes, no, unsure, yes, no, unsure]
    assert "lacks n 99" in table.loc["not_run", "detail"] and "wild" in table.loc["partly_true", "detail"]
    x = results.replicates.pivot(index="replicate", columns="method", values="value")
    expected = stats.ttest_rel(x["high"], x["low"]).confidence_interval()
    assert table.loc["true", ["lower", "upper"]].tolist() == pytest.approx(list(expected))
    assert table.loc["varies", "estimate"] == pytest.approx(x["wild"].std() - x["low"].std())


def test_three_replicates_decide_nothing():
    results = compute(write_study(SOURCE, ["low", "high", "wild"], claims=CLAIMS, replicates=3))[0]
    assert set(verdicts(results)["verdict"]) == {"inconclusive"}


def test_hostile_names_stay_text_everywhere(cli):
    names = ["<script>alert(1)</script>", "$x^$ and $", "_hidden", "=1+1", "[red]a|b"]
    methods = {name: {"_target_": "plugin.mean"} for name in names}
    claims = {"=claim": {"statement": "<img src=x>", "measure": "mean", "above": 0}}
    result = cli("run", write_study(methods=methods, name="<script>$_$", n=[20, 40], claims=claims))
    assert result.status == 0 and all(name in result.out for name in names)

    folder = Path("results/<script>$_$")
    page = (folder / "report.html").read_text()
    assert "<script" not in page and "<img src=x" not in page and "&lt;script&gt;alert(1)" in page
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page))
    assert "'=1+1" in set(pd.read_csv(folder / "summary.csv")["method"])
    assert pd.read_csv(folder / "claims.csv")["claim"][0] == "'=claim"
    assert r"\$x\textasciicircum{}\$" in (folder / "summary.tex").read_text()
    markdown = (folder / "summary.md").read_text()
    assert "&lt;script&gt;" in markdown and r"\_hidden" in markdown and r"a\|b" in markdown

    results = compute("study.yaml")[0]
    legend = draw(results, study_figures(results)[1]).legends[0]
    assert [text.get_text().replace(r"\$", "$") for text in legend.get_texts()] == names


def test_report_needs_no_code_and_old_plots_go(cli):
    assert cli("run", write_study(), "n=20,40").status == 0
    assert Path("results/study/plots/curves-mean-n.pdf").exists()
    assert cli("run", "study.yaml").status == 0
    assert not Path("results/study/plots/curves-mean-n.pdf").exists()
    for path in ("plugin.py", "study.yaml", "results/study/report.html"):
        Path(path).unlink()
    assert cli("report", "results/study").status == 0
    assert "simstudy run study.yaml" in Path("results/study/report.html").read_text()
