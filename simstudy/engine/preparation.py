"""Solving and checking a cell before anything is simulated, and finding what is true in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import Any, NamedTuple

from simstudy.config.specs import DataSpec, MethodSpec, ScenarioSpec
from simstudy.errors import InputError
from simstudy.methods.binding import bind
from simstudy.scenarios.calibration import at_censoring, at_rho2
from simstudy.scenarios.scenario import Scenario
from simstudy.scenarios.terms import listed_terms

MAX_ENTRIES = 500_000_000  # n × covariates
_RATES_KEPT = 16

Record = dict[str, Any]


class Order(NamedTuple):
    """For the record of some samples or, with a `method`, of that method on them."""

    data: DataSpec
    method: MethodSpec | None = None

    @property
    def key(self) -> tuple[str, ...]:
        return (self.data.key,) if self.method is None else (self.data.key, self.method.key)


def prepare(orders: list[Order]) -> dict[tuple[str, ...], Record]:
    """Records for cells of one scenario. They are plain data, which are stored beside the results."""
    spec = orders[0].data.scenario
    with _explained(spec), spec.code.importing():
        solved = _solved(spec)
    calibrated = lru_cache(_RATES_KEPT)(partial(at_censoring, solved))
    records = {}
    for order in orders:
        data, method = order
        with _explained(spec), spec.code.importing():
            scenario = calibrated(data.censoring)
        records[order.key] = _data_record(data, scenario) if method is None else _method_record(data, method, scenario)
    return records


def _data_record(data: DataSpec, scenario: Scenario) -> Record:
    if data.n * len(scenario.covariates.names) > MAX_ENTRIES:
        raise InputError(f"n × covariates is limited to {MAX_ENTRIES:,}, which n={data.n} exceeds.")
    with _explained(data.scenario), data.scenario.code.importing():
        if data.population:
            scenario.truth.check_laws(data.n // 128)
        else:
            scenario.check(data.n)
        facts = {} if data.population else scenario.facts(data.n)
    config = data.scenario.config
    solved = (config.get("solve") or {}).get("parameter") if config.get("rho2") else None
    return {
        "scenario": config,
        "solved": {solved: scenario.parameters[solved]} if solved else {},
        "censoring_factor": scenario.censoring_factor,
        "n": data.n,
        "seed": data.seed,
        "facts": facts,
        "fingerprint": data.scenario.fingerprint,
    }


def _method_record(data: DataSpec, spec: MethodSpec, scenario: Scenario) -> Record:
    with spec.code.importing():
        method = bind(spec.label, spec.code.fill(spec.config), scenario, data.n)
        estimands = {} if data.population else method.estimands()
    outputs = method.outputs
    decisions = [output.decision for output in (outputs or {}).values() if output.decision]
    return {
        "label": spec.label,
        "config": spec.config,
        "results": None if outputs is None else [*decisions, *outputs],
        "estimands": {name: truth._asdict() for name, truth in estimands.items() if name in (outputs or estimands)},
        "scales": method.scales(),
        "note": method.note,
        "fingerprint": spec.fingerprint,
    }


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
