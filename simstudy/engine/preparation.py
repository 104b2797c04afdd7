"""Solving and checking every cell before anything is simulated."""

import json
from typing import Any

import numpy as np

from simstudy.engine.plan import Cell, Plan
from simstudy.errors import InputError, UnknownNameError

MAX_ENTRIES = 500_000_000  # n × covariates


def prepare(plan: Plan, cells: list[Cell]) -> dict[str, dict[str, Any]]:
    """For each cell's data key: its settled scenario, censoring factor and truth."""
    if not cells:
        return {}
    from simstudy.methods.binding import bind
    from simstudy.scenarios.calibration import calibrated

    plan.code.activate()
    solved: dict[str, Any] = {}
    about, measures = {}, list[Any]()
    for cell in cells:
        data = cell.data
        try:
            if (setting := json.dumps([data.scenario, data.censoring])) not in solved:
                scenario = calibrated(data.scenario, data.censoring, data.code)
                _check_sampling(scenario)
                solved = {
                    setting: (scenario, scenario.truth.summary(scenario.censoring_factor)),
                    **dict(list(solved.items())[:15]),
                }
        except InputError as error:
            named = f"'{data.scenario['name']}'" in str(error)
            raise InputError(
                str(error) if named else f"Scenario '{data.scenario['name']}': {error}"
            ) from None
        except Exception as error:  # a value of the wrong kind, or a fault in the user's own law
            cause = f"{type(error).__name__}: {error}"
            raise InputError(
                f"Scenario '{data.scenario['name']}' cannot be built from its config ({cause})."
            ) from error
        scenario, truth = solved[setting]
        if data.n * len(scenario.covariates.names) > MAX_ENTRIES:
            raise InputError(f"n × covariates is limited to {MAX_ENTRIES:,}, which n={data.n} exceeds.")
        measures += [
            getattr(bind(m.label, m.config, scenario, data.n), "outputs", None) for m in cell.methods
        ]
        about[data.key] = {
            "scenario": scenario.config,
            "censoring_factor": scenario.censoring_factor,
            "n": data.n,
            "seed": data.seed,
            "truth": truth,
        }
    if len(cells) >= len(plan.cells) and None not in measures:
        check_primary(plan, {name for names in measures for name in names})
    return about


def _check_sampling(scenario: Any) -> None:
    """Try the laws on many rows, so that a parameter out of range is found now and not an hour into the run."""
    rate = scenario.truth.censoring_rate(1.0)
    subjects = scenario.draw(1_000, np.random.default_rng(0))
    if np.isnan(rate) or (subjects.time < 0).any():
        raise InputError("Its laws must give a cumulative hazard that is a number, and rises from 0.")
    for basis in scenario.config.get("bases") or {}:
        scenario.terms(basis)


def check_primary(plan: Plan, known: set[str]) -> None:
    """Built-in estimators say what they return. A function's measures are only known once it has run."""
    if plan.study.primary not in (None, *known) and "methods" not in plan.request.overrides:
        raise UnknownNameError.among("primary measure", plan.study.primary, sorted(known))
