import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from simstudy import survival_target
from simstudy.startup import collect_garbage_seldom

collect_garbage_seldom()


@pytest.fixture(scope="session", params=["rossi", "whas500"])
def public(request):
    """A public data set, with the values that R gives on it."""
    r = json.loads(Path(__file__).with_name("r_values.json").read_text())[request.param]
    if request.param == "rossi":
        from lifelines.datasets import load_rossi

        data = load_rossi()
        y = survival_target(data["week"], data["arrest"])
    else:
        from sksurv.datasets import load_whas500

        data, y = load_whas500()
        y = survival_target(y["lenfol"], y["fstat"])
    return SimpleNamespace(name=request.param, X=data[r["covariates"]].astype(float), y=y, r=r)


@pytest.fixture(scope="session", params=["gbsg2", "rossi"])
def two_arms(request):
    """A public trial, with the values that R gives on it."""
    from lifelines.datasets import load_gbsg2, load_rossi

    r = json.loads(Path(__file__).with_name("r_two_arm_values.json").read_text())[request.param]
    if request.param == "rossi":
        data = load_rossi()
        time, event, arm, strata = data["week"], data["arrest"], data["fin"], data["wexp"]
    else:
        data = load_gbsg2()
        time, event, arm, strata = data["time"], data["cens"], data["horTh"] == "yes", data["menostat"]
    return SimpleNamespace(y=survival_target(time, event), arm=arm.to_numpy(int), strata=strata.to_numpy(), r=r)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(capsys, here):
    """Runs the command line in this process."""
    from simstudy.cli.main import main

    def run(*words):
        status = main([str(word) for word in words])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
