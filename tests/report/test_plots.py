"""The plot follows the kind of result, and its looks come from the study's file."""

from pathlib import Path

import pytest
import yaml
from matplotlib.colors import to_hex
from studies import compute, write_study

from simstudy import InputError
from simstudy.report.plots.choosing import study_figures

pytestmark = pytest.mark.usefixtures("here")


def kinds(results):
    return [spec.kind for spec in study_figures(results)]


def test_power_gets_curves_with_the_nominal_line_and_never_boxes():
    results = compute("delayed_effect", median=12, replicates=20, n=100)[0]
    (axes,) = results.plot("reject").axes
    heights = [list(line.get_ydata()) for line in axes.lines]
    power = results.summary().query("measure == 'reject' and method == 'LogRank'")["mean"].tolist()
    assert {0.025} in map(set, heights) and power in heights and axes.get_xlabel() == "Delay (months)"
    assert "boxes" not in kinds(results)
    with pytest.raises(InputError, match="0 or 1"):
        results.plot("reject", "boxes")


def test_estimates_get_lollipops_and_zips_and_large_grids_a_nested_loop():
    assert {"lollipop", "zip"} <= set(kinds(compute("morris_tutorial", replicates=5)[0]))
    grid = compute("morris_tutorial", replicates=3, n=[100, 150, 200], effect=[0, -0.3, -0.6])[0]
    assert kinds(grid)[0] == "nested" and grid.plot(kind="nested", statistic="bias").axes


def test_options_reach_the_figure():
    results = compute("morris_tutorial", replicates=5)[0]
    options = {"x": "gamma", "order": ["Cox"], "colours": {"Cox": "#123456"}, "labels": {"Cox": "Semiparametric"}}
    figure = results.plot("log_hr_treated", "curves", size=(4, 3), **options)
    assert figure.get_size_inches().tolist() == [4, 3]
    assert figure.legends[0].get_texts()[0].get_text() == "Semiparametric"
    assert "#123456" in {to_hex(line.get_color()) for line in figure.axes[0].lines}


def test_report_applies_an_edited_file_without_simulating(cli):
    study = write_study()
    assert cli("run", study).status == 0
    Path("plugin.py").unlink()
    edits = {
        "plots": {"formats": ["svg"], "figures": {"mine": {"measure": "mean", "title": "My title"}}},
        "title": "My study",
    }
    Path(study).write_text(yaml.safe_dump(yaml.safe_load(Path(study).read_text()) | edits))
    assert cli("report", "results/study").status == 0
    assert "My title" in Path("results/study/plots/mine.svg").read_text()
    assert "My study" in Path("results/study/report.html").read_text()
