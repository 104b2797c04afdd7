"""Folders keep what they hold: those of an earlier format, earlier runs, and files that are not ours."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from studies import compute, write_study

import simstudy

pytestmark = pytest.mark.usefixtures("here")
FORMAT_1 = Path(__file__).with_name("format_1")


def test_a_folder_of_format_1_opens_whole(cli):
    shutil.copytree(FORMAT_1, "old")
    released = pd.read_csv(FORMAT_1 / "summary.csv")
    results = simstudy.load_results("old")
    shared = [name for name in released if name != "coverage_mcse"]  # now binomial
    assert_frame_equal(results.summary()[shared], released[shared], check_dtype=False, rtol=1e-8)
    assert results.problems()[["status", "first_replicate"]].values.tolist() == [["failed", 2]]

    assert cli("report", "old").status == 0 and Path("old/report.html").exists()
    claims = [pd.read_csv(folder / "claims.csv").iloc[:, :6] for folder in (Path("old"), FORMAT_1)]
    assert_frame_equal(*claims)


def test_an_earlier_run_still_opens_after_a_smaller_one(cli):
    assert cli("run", write_study(n=[20, 40])).status == 0
    before = simstudy.load_results("results/study").summary()
    assert cli("run", "study.yaml", "n=20", "replicates=2").status == 0
    assert_frame_equal(simstudy.load_results("results/study/earlier/1").summary(), before)


@pytest.mark.parametrize(
    ("words", "file"), [("run study.yaml", "results/study/report.html"), ("reproduce li-a3", "results/report.html")]
)
def test_a_file_that_is_not_ours_is_not_replaced(cli, words, file):
    write_study()
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text("my thesis")
    result = cli(*words.split())
    assert result.status == 2 and "report.html" in result.err and Path(file).read_text() == "my thesis"


def test_a_damaged_value_is_not_believed():
    value = compute(write_study())[0].replicates["value"][0]
    (path,) = Path().rglob("*.parquet")
    content = bytearray(path.read_bytes())
    content[content.index(np.float64(value).tobytes()) + 5] ^= 1
    path.write_bytes(content)
    with pytest.raises(simstudy.InputError, match="damaged"):
        simstudy.load_results("results/study").summary()
