"""Scenarios by name or path."""

from pathlib import Path
from typing import Any

from simstudy.config.catalogue import load, resolved
from simstudy.config.overrides import set_scenario_key
from simstudy.config.plugins import Code
from simstudy.config.study import check_censoring
from simstudy.errors import UnknownNameError
from simstudy.scenarios.calibration import calibrated
from simstudy.scenarios.scenario import Scenario


def load_scenario(name: str | Path, censoring: float | None = None, **settings: Any) -> Scenario:
    """A built-in scenario or a YAML file, optionally at another censoring rate, ρ², horizon or parameter.

    >>> load_scenario("weibull", censoring=0.25, rho2=0.5).sample(100).shape
    (100, 3)
    """
    folders = [Path.cwd()]
    config = {"name": Path(name).stem, **load("scenario", str(name), folders)}
    for key, value in settings.items():
        if not set_scenario_key(config, key, value):
            raise UnknownNameError.among(
                "scenario setting", key, [*config.get("parameters", {}), "rho2", "horizon"]
            )
    code = Code.collect(config, folders)
    code.activate()
    return calibrated(resolved(config), check_censoring(censoring), code.digest)
