"""Files as people save them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from lifelines.datasets import load_gbsg2
from numpy.testing import assert_allclose

from simstudy import InputError
from simstudy.own_data.dataset import load_dataset

pytestmark = pytest.mark.usefixtures("here")
DATA = load_gbsg2()[::6].assign(tsize=lambda d: d["tsize"] / 8)[["time", "cens", "horTh", "tgrade", "tsize"]]
CSV = DATA.to_csv(index=False)
COVARIATES = ["horTh", "tgrade", "tsize"]
START = pd.Timestamp("2019-01-05") + pd.to_timedelta(np.arange(len(DATA)) * 3, "D")
DATED = DATA.assign(start=START, end=START + pd.to_timedelta(DATA["time"].to_numpy(), "D"))


def load(source, time="time", event="cens", covariates=COVARIATES, **options):
    if isinstance(source, str | bytes):
        Path("data.csv").write_bytes(source if isinstance(source, bytes) else source.encode())
        source = "data.csv"
    return load_dataset(source, time, event, covariates, {}, **options)


def assert_as_clean(dataset):
    indicators = [DATA["horTh"] == "yes", DATA["tgrade"] == "II", DATA["tgrade"] == "III"]
    assert_allclose(dataset.X, np.column_stack([*indicators, DATA["tsize"]]))
    assert dataset.y.tolist() == list(zip(DATA["cens"], DATA["time"]))
    assert not dataset.notes


def edited(column, row, value, data=DATA):
    data = data.astype(object)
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
    "a quote after a space": DATA.assign(drugs=["a, b, "] + ["x" * 2000] * 114).to_csv(index=False),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_text_files(text):
    assert_as_clean(load(text))


def write_labelled(write, path):
    coded = DATED.assign(tgrade=DATA["tgrade"].map({"I": 1, "II": 2, "III": 3}))
    write(coded, path, variable_value_labels={"tgrade": {1: "I", 2: "II", 3: "III"}})


def write_workbook(path):
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["A trial"]}).to_excel(book, sheet_name="Notes")
        DATED.to_excel(book, sheet_name="Data", index=False, startrow=3, startcol=1)


WRITERS = {
    "xlsx": write_workbook,
    "xpt": lambda path: pyreadstat.write_xport(DATED, path, file_format_version=5),
    "dta": lambda path: write_labelled(pyreadstat.write_dta, path),
    "sav": lambda path: write_labelled(pyreadstat.write_sav, path),
    "parquet": lambda path: DATED.set_index("time").to_parquet(path),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_other_formats(suffix):
    path = Path(f"data.{suffix}")
    WRITERS[suffix](str(path))
    assert_as_clean(load(path))
    assert_as_clean(load(path, time=("start", "end")))


@pytest.mark.parametrize("suffix", [*WRITERS, "sas7bdat"])
def test_a_file_that_is_not_what_its_name_says(suffix):
    Path(f"data.{suffix}").write_text(CSV)
    with pytest.raises(InputError, match=f"as a .{suffix} file"):
        load(Path(f"data.{suffix}"))


def test_a_workbook_names_its_own_rows_and_sheets():
    with pd.ExcelWriter("data.xlsx") as book:
        DATA.to_excel(book, sheet_name="Old", index=False)
        DATA.assign(time=DATA["time"] - 100).to_excel(book, sheet_name="New", index=False, startrow=2)
    with pytest.raises(InputError, match="Choose one with --sheet"):
        load(Path("data.xlsx"))
    with pytest.raises(InputError, match=f"negative time in row {4 + np.argmax(DATA['time'] < 100)}"):
        load(Path("data.xlsx"), sheet="New")


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d%b%Y", "%B %d, %Y", "%Y%m%d", "%Y-%m-%dT%H:%M"],
)
def test_dates_in_any_spelling(spelling):
    assert_as_clean(load(DATED.to_csv(index=False, date_format=spelling), time=("start", "end")))


def test_dates_that_cannot_be_trusted():
    early = DATED.assign(start="01/02/2020", end="03/04/2020")
    with pytest.raises(InputError, match=r"'01/02/2020' \(line 2\) could be read in two ways"):
        load(early.to_csv(index=False), time=("start", "end"))
    early["end"] = ["03/04/2020", "03/03/2020"] * 57 + ["03/04/2020"]
    assert load(early, time=("start", "end"), date_order="dmy").y["time"][0] == 62
    with pytest.raises(InputError, match=r"'March 2020' \(line 5\) is not a date"):
        load(edited("end", 3, "March 2020", DATED), time=("start", "end"))
    with pytest.raises(InputError, match="'end' is before 'start' in line 5"):
        load(edited("end", 3, "2001-01-01", DATED), time=("start", "end"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DATA.assign(cens=DATA["cens"] + 1).to_csv(index=False), "coded 1/2.*--event-value 2"),
        (edited("cens", 0, 2), "coded 0/1/2.*--event-value VALUE"),
        (edited("time", 3, -1), "negative time in line 5"),
        (edited("tsize", 3, "<0.5"), "line 5 has '<0.5'"),
        (edited("time", 3, "2020-01-01"), "must hold numbers"),
        (DATA.assign(time="2020-01-01").to_csv(index=False), "--start"),
        (DATA.assign(cens=0).to_csv(index=False), "no events"),
        (DATA.assign(tsize=1, time="1,234").to_csv(index=False), "--decimal"),
        (CSV.replace("tsize", "tsiz"), "Did you mean 'tsiz'"),
        (CSV + "1,1,no,I,1,5\n", "has 6 fields"),
        (CSV.replace("yes", "sí").encode("cp1252"), "--encoding"),
        ("", "empty"),
    ],
    ids=range(12),
)
def test_ambiguous_or_bad_files_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


@pytest.mark.parametrize("name", ["CNSR", "OS_CNSR", "censored", "Alive", "event free"])
def test_a_name_that_reverses_the_status_needs_its_value(name):
    data = DATA.assign(**{name: 1 - DATA["cens"]})
    with pytest.raises(InputError, match="--event-value 0"):
        load(data, event=name)
    assert_as_clean(load(data, event=name, event_value=0))


def test_cdiscs_several_censoring_codes():
    data = DATA.assign(CNSR=(1 - DATA["cens"]) * (1 + DATA["time"] % 2))
    with pytest.raises(InputError, match=r"CDISC.*--event-value 0"):
        load(data, event="CNSR")


def test_missing_rows_are_named_and_the_event_can_be_chosen():
    assert load(edited("tsize", 3, "NA")).notes == [
        "1 of 115 rows have missing values and are left out: tsize (line 5)."
    ]
    assert np.flatnonzero(load(edited("cens", 7, 2), event_value="2").y["event"]).tolist() == [7]


def test_a_dash_is_a_level_beside_a_plus_and_missing_elsewhere():
    signs = DATA.assign(tgrade=DATA["tgrade"].map({"I": "–", "II": "+", "III": "++"}))
    assert list(load(signs.to_csv(index=False)).X)[1:3] == ["tgrade = ++", "tgrade = -"]
    assert len(load(edited("tgrade", 3, "-")).y) == len(load(edited("tsize", 3, "-")).y) == 114
    assert len(load(DATA.assign(tgrade=DATA["tgrade"].replace("I", "NA")), missing=["?"]).y) == 115


def test_parquets_types():
    DATA.assign(tgrade=pd.Categorical(DATA["tgrade"].str.len())).to_parquet("data.parquet")
    assert_as_clean(load(Path("data.parquet")))
    table = pa.parquet.read_table("data.parquet")
    table = table.append_column("day", pa.array(START[DATA["cens"]].date)).append_column("list", [[[1]] * 115])
    pa.parquet.write_table(table, "data.parquet")
    with pytest.raises(InputError, match="'day' holds dates"):
        load(Path("data.parquet"), covariates=["day"])
    with pytest.raises(InputError, match="'list' holds a ndarray in row 1"):
        load(Path("data.parquet"), covariates=["list"])
