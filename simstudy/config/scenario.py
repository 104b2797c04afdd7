"""Scenarios by name or path."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from simstudy.config.catalogue import interpolated
from simstudy.config.composition import Composer
from simstudy.config.overrides import set_path
from simstudy.config.resampling import read_rows
from simstudy.config.study import check_censoring
from simstudy.config.sweeping import scenario_place
from simstudy.errors import UnknownNameError
from simstudy.plugins.code import Codebase
from simstudy.scenarios.calibration import at_censoring, at_rho2
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.schema import check_layout


def load_scenario(name: str | Path | dict[str, Any], censoring: float | None = None, **settings: Any) -> Scenario:
    """A scenario, from which to draw samples and read true values.

    Parameters
    ----------
    name : str, Path or dict
        A built-in scenario's name, a YAML file, or the same keys as a dict.
    censoring : float, optional
        The censoring rate to solve for. By default the scenario keeps its own censoring.
    **settings
        Any parameter, `rho2`, `horizon` or a dotted key.

    Examples
    --------
    >>> load_scenario("weibull", censoring=0.25, rho2=0.5).sample(100).shape
    (100, 3)
    """
    composer = Composer([Path.cwd()])
    if isinstance(name, dict):
        config = {"name": "scenario", **composer.load("scenario", deepcopy(name))}
    else:
        config = {"name": Path(name).stem, **composer.load("scenario", str(name))}
    check_layout(config)
    for key, value in settings.items():
        place = scenario_place(config, key)
        if place is None:
            raise UnknownNameError.among("scenario setting", key, [*config.get("parameters", {}), "rho2", "horizon"])
        set_path(config, place, value)
    config = interpolated(config, {})
    rows = read_rows(config["resample"], composer.folders) if config.get("resample") else {}
    with Codebase().code(config, composer.folders).workspace.active():
        return at_censoring(at_rho2(config, rows), check_censoring(censoring))
