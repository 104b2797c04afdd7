import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from studies import write_study

ROOT = Path(__file__).parents[2]


def test_reproduce_writes_everything_and_a_rerun_touches_nothing(cli):
    result = cli("reproduce", "replicates=2", "n_jobs=1", "out=out")
    names = ["zhao-1", "zhao-2", "zhao-3", *(f"li-a{k}" for k in range(1, 6))]
    figures = [Path(f"out/figures/{name}.{suffix}") for name in names for suffix in ("png", "pdf")]
    assert result.status == 0 and all(path.stat().st_size > 10_000 for path in figures)
    claims = pd.read_csv("out/results/claims.csv")
    assert list(claims)[:6] == ["claim", "study", "verdict", "estimate", "lower", "upper"]
    assert len(claims) == 21 and claims["estimate"].notna().all() and set(claims["verdict"]) == {"inconclusive"}
    assert claims.query("study == 'zhao_linear'")["assumed"].str.contains("Assumed scenario").all()
    assert Path("out/results/report.html").read_text().count("<img") == 8

    before = {path: path.stat().st_mtime_ns for path in Path("out").rglob("[!.]*.*")}
    assert cli("reproduce", "replicates=2", "out=out").status == 0
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_the_starter_runs_and_replays(cli):
    assert cli("new", "mine").status == 0 and cli("new", "mine").status == 2
    assert "Fits to compute: 1,600" in cli("show", "mine/study.yaml").out and not Path("results").exists()
    result = cli("run", "mine/study.yaml", "replicates=20", "n_jobs=1", "n=range(100,201,100)", "censoring=0.2")
    assert result.status == 0 and "Coverage" in result.out and "Rates minus Cox" in result.out
    assert set(pd.read_csv("results/mine/summary.csv").query("measure == 'log_hr_treated'")["truth"]) == {-0.4}
    assert "n=100 censoring=0.2" in cli("replay", "mine/study.yaml").err
    assert cli("replay", "mine/study.yaml", "n=100", "censoring=0.2", "replicate=3", "--save", "a.csv").status == 0
    assert list(pd.read_csv("a.csv")) == ["time", "event", "a", "age", "stage"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("run li_cox replicate=5", "column of the results"),
        ("run li_cox replicats=5", "Did you mean 'replicates'"),
        ("run li_cox sigam=1", "Did you mean 'sigma'"),
        ("run licox", "Did you mean 'li_cox'"),
        ("run li_cox n=0", "n must be"),
        ("run li_cox n=1e12", "10,000,000"),
        ("run li_cox n=range(2,1000000000)", "1,000 values"),
        ("run li_cox n=range(10,1000) replicates=10000000", "The limits are"),
        ("run li_cox censoring=25", "write 0.25"),
        ("run li_cox scenarios=weibul", "Did you mean 'weibull'"),
        ("run li_cox scenarios=weibull rho2=0.9999", "reachable range"),
        ("run li_cox scenario.survival.scale=exp(x2)", "Unknown name"),
        ("run li_cox methods=DRO", "no treatment"),
        ("run li_cox primary=r3 scenarios=weibull", "Did you mean 'r2'"),
        ("run li_threshold sigma=0.3", "rho2=null"),
        ("run zhao_nonlinear methods=DG111", "Did you mean 'DG11'"),
        ("run zhao_nonlinear methods=DG11 n=20000", "at most 10,000 rows"),
        ("run zhao_nonlinear methods=D11 method.D11.flor=0.1", "Did you mean 'floor'"),
        ("run zhao_nonlinear methods=D11 method.D11.kernel=rbf", "Unknown kernel"),
        ("run li_cox backend=dask", "address="),
        ("run li_cox backend=dask address=127.0.0.1:x", "Cannot reach"),
        ("run li_cox large_sample=Cx", "Did you mean 'Cox'"),
        ("run li_cox scenario.covariates.x1={levels:[1,2],probabilities:1}", "cannot be built"),
        ("reproduce zhao-4", "Unknown figure"),
        ("reproduce sead=1", "Did you mean 'seed'"),
        ("report .", "no stored results"),
        ("reprodce", "Did you mean 'reproduce'"),
    ],
)
def test_mistakes_get_one_message_before_anything_is_written(cli, words, cause):
    result = cli(*words.split())
    assert result.status == 2 and cause in result.err and result.err.count("\n") == 1
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("scenarios: [weibull\n", "not valid YAML"),
        ("- a", "not a list"),
        ("scenarios: [weibull]", "at least one method"),
        ("defaults: [li_cox]\nmethods: {A: {_target_: nowhere.f}}", "No module named 'nowhere'"),
        (
            "defaults: [li_cox]\nclaims: {c: {statement: s, measure: r2, of: {method: Cx}, above: 0}}",
            "mean 'Cox'",
        ),
        ("defaults: [li_cox]\nname: ../up", "folder"),
        ("defaults: [li_cox]\nscenarios: {s: {defaults: [weibull], parameters: [1]}}", "parameter"),
        ("scenarios: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_bad_study_files_are_refused(cli, text, cause):
    Path("bad.yaml").write_text(text)
    result = cli("run", "bad.yaml")
    assert result.status == 2 and cause in result.err


def test_a_method_that_always_fails_says_why_and_exits_non_zero(cli):
    result = cli("run", write_study("def mean(sample):\n    return 1 / 0"))
    assert result.status == 1 and "Every replicate of method 'mean' failed" in result.err
    assert "ZeroDivisionError" in result.err and pd.read_csv("results/study/summary.csv")["failed"][0] == 6


def test_list_imports_nothing_heavy():
    code = "import sys; from simstudy.cli.main import main; main(['list']); assert 'numpy' not in sys.modules"
    assert (
        "zhao_linear" in subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.decode()
    )


def test_the_wheel_holds_every_source_file_and_config(here):
    for name in ("simstudy", "conf"):
        shutil.copytree(ROOT / name, here / name, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {f"simstudy/{path.as_posix().removeprefix('simstudy/')}" for path in Path().rglob("*.*")}
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, here)
    subprocess.run([sys.executable, "-m", "uv", "build", "--wheel", "--quiet", "--python", sys.executable], check=True)
    assert expected <= set(zipfile.ZipFile(next(here.glob("dist/*.whl"))).namelist())
