"""Solving and checking a cell before anything is simulated, and finding what is true in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from simstudy.config.specs import DataSpec, MethodSpec, ScenarioSpec
from simstudy.errors import InputError
from simstudy.methods.binding import bind
from simstudy.scenarios.calibration import at_censoring, at_rho2
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.terms import listed_terms

MAX_ENTRIES = 500_000_000  # n × covariates

Record = dict[str, Any]


class Preparer:
    """Its records are plain data, which are stored beside the results."""

    def __init__(self) -> None:
        self._records: dict[tuple[str, ...], Record] = {}
        self._solved = lru_cache(4)(_solved)
        self._calibrated = lru_cache(16)(lambda spec, rate: at_censoring(self._solved(spec), rate))

    def _scenario(self, data: DataSpec) -> Scenario:
        with _explained(data.scenario), data.scenario.code.importing():
            return self._calibrated(data.scenario, data.censoring)

    def data_record(self, data: DataSpec) -> Record:
        if (data.key,) not in self._records:
            scenario = self._scenario(data)
            if data.n * len(scenario.covariates.names) > MAX_ENTRIES:
                raise InputError(f"n × covariates is limited to {MAX_ENTRIES:,}, which n={data.n} exceeds.")
            with _explained(data.scenario), data.scenario.code.importing():
                if data.population:
                    scenario.truth.check_laws(data.n // 128)
                else:
                    scenario.check(data.n)
                facts = {} if data.population else scenario.facts(data.n)
            solved = (
                (data.scenario.config.get("solve") or {}).get("parameter") if data.scenario.config.get("rho2") else None
            )
            self._records[data.key,] = {
                "scenario": data.scenario.config,
                "solved": {solved: scenario.parameters[solved]} if solved else {},
                "censoring_factor": scenario.censoring_factor,
                "n": data.n,
                "seed": data.seed,
                "facts": facts,
                "fingerprint": data.scenario.fingerprint,
            }
        return self._records[data.key,]

    def method_record(self, data: DataSpec, spec: MethodSpec) -> Record:
        if (data.key, spec.key) not in self._records:
            scenario = self._scenario(data)
            with spec.code.importing():
                method = bind(spec.label, spec.code.fill(spec.config), scenario, data.n)
                estimands = {} if data.population else method.estimands()
            outputs = method.outputs
            decisions = [output.decision for output in (outputs or {}).values() if output.decision]
            self._records[data.key, spec.key] = {
                "label": spec.label,
                "config": spec.config,
                "results": None if outputs is None else [*decisions, *outputs],
                "estimands": {
                    name: estimand._asdict() for name, estimand in estimands.items() if name in (outputs or estimands)
                },
                "scales": method.scales(),
                "note": method.note,
                "fingerprint": spec.fingerprint,
            }
        return self._records[data.key, spec.key]


def _solved(spec: ScenarioSpec) -> Scenario:
    scenario = at_rho2(spec.code.fill(spec.config), spec.rows)
    for basis in spec.config.get("bases") or {}:
        listed_terms(scenario, basis)
    return scenario


@contextmanager
def _explained(spec: ScenarioSpec) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        named = f"'{spec.label}'" in str(error)
        raise InputError(str(error) if named else f"Scenario '{spec.label}': {error}") from None
    except Exception as error:  # a value of the wrong kind, or a fault in the user's own law
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"Scenario '{spec.label}' cannot be built from its config ({cause}).") from error
