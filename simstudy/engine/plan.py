"""Expanding a study into cells: one scenario at one sample size, censoring rate and set of swept values."""

import json
from dataclasses import dataclass
from typing import Any

from simstudy.config import sweeping
from simstudy.config.catalogue import Config
from simstudy.config.request import Request, Variant
from simstudy.config.resampling import read_rows, rows_digest
from simstudy.config.specs import DataSpec, MemberSpec, MethodSpec, ScenarioSpec
from simstudy.config.study import Study
from simstudy.digests import digest
from simstudy.errors import InputError
from simstudy.plugins.code import Fingerprint
from simstudy.scenarios.schema import DESCRIPTIVE_KEYS, check_layout

MAX_CELLS = 10_000
MAX_FITS = 1_000_000_000
LARGE_SAMPLE = 2**17

# The modules that draw samples and that run methods. Their imports decide which parts of simstudy count.
_DRAWING = "simstudy.scenarios.calibration"
_FITTING = ("simstudy.engine.fitting", "simstudy.methods.binding")


@dataclass(frozen=True)
class Cell:
    labels: dict[str, Any]
    data: DataSpec
    methods: tuple[MethodSpec, ...]
    limit: "Cell | None" = None  # where the methods' large-sample values come from


@dataclass(frozen=True)
class Plan:
    request: Request
    cells: list[Cell]

    @property
    def study(self) -> Study:
        return self.request.study

    @property
    def members(self) -> list[MemberSpec]:
        each = (member for cell in self.cells for member in (cell.data.scenario, *cell.methods))
        return list({member.key: member for member in each}.values())


def make_plan(request: Request) -> Plan:
    for variant in request.variants:
        sweeping.check_sweep(variant)
    _check_size(request.study, sum(map(sweeping.count_settings, request.variants)))
    cells = []
    for variant in request.variants:
        specs = _Specs(request, variant)
        cells += [_cell(variant.study, setting, specs) for setting in sweeping.settings(variant)]
    plan = Plan(request, cells)
    _check_keys_matter(plan)
    return plan


def _cell(study: Study, setting: sweeping.Setting, specs: "_Specs") -> Cell:
    scenario = specs.scenario(setting.scenario)
    methods = tuple(specs.method(label, config) for label, config in setting.methods.items())
    large = tuple(method for method in methods if method.label in study.large_sample)
    limit = Cell({}, DataSpec(scenario, LARGE_SAMPLE, None, 0, population=True), large) if large else None
    return Cell(
        setting.labels, DataSpec(scenario, setting.labels["n"], setting.labels["censoring"], study.seed), methods, limit
    )


class _Specs:
    """Makes each distinct spec once."""

    def __init__(self, request: Request, variant: Variant) -> None:
        self._codebase = request.codebase
        self._folders = variant.folders
        self._made: dict[str, Any] = {}
        self._rows: dict[str, tuple[dict[str, Any], Fingerprint]] = {}

    def scenario(self, config: Config) -> ScenarioSpec:
        text = json.dumps(config)
        if text not in self._made:
            check_layout(config)
            name = config["name"]
            effective = {key: config[key] for key in sorted(config) if key not in DESCRIPTIVE_KEYS}
            code = self._codebase.code(effective, self._folders["scenario", name])
            rows, data_file = self._resampled(name, config.get("resample"))
            fingerprint = self._codebase.fingerprint(code, _DRAWING) | data_file
            self._made[text] = ScenarioSpec(name, config, code, fingerprint, digest(effective, fingerprint), rows)
        return self._made[text]

    def _resampled(self, name: str, config: Config | None) -> tuple[dict[str, Any], Fingerprint]:
        if config is None:
            return {}, {}
        text = json.dumps([name, config])
        if text not in self._rows:
            rows = read_rows(config, self._folders["scenario", name])
            self._rows[text] = rows, {str(config["file"]): rows_digest(rows)}
        return self._rows[text]

    def method(self, label: str, config: Config) -> MethodSpec:
        from simstudy.methods.binding import adapter_for, resolve, takes_setting

        text = json.dumps([label, config])
        if text not in self._made:
            code = self._codebase.code(config, self._folders["method", label])
            with code.importing():
                target = resolve(label, code.fill(config))[0]
            effective = {k: config[k] for k in sorted(config) if k != "description" or takes_setting(target, k)}
            fingerprint = self._codebase.fingerprint(code, *_FITTING, adapter_for(label, target).__module__)
            self._made[text] = MethodSpec(label, config, code, fingerprint, digest(label, effective, fingerprint))
        return self._made[text]


def _check_size(study: Study, cells: int) -> None:
    fits = cells * len(study.methods) * (study.max_replicates if study.target_mcse else study.replicates)
    if cells > MAX_CELLS or fits > MAX_FITS:
        raise InputError(
            f"This plan has {cells:,} cells and {fits:,} fits. The limits are {MAX_CELLS:,} and {MAX_FITS:,}."
        )


def _check_keys_matter(plan: Plan) -> None:
    """Refuse a sweep whose cells would differ only in their labels."""
    if not any("parameters" in member.code.names for member in plan.members):
        unused = set.intersection(*(set(sweeping.unused_parameters(variant)) for variant in plan.request.variants))
        if unused:
            raise InputError(f"Setting {min(unused)} would change nothing, because no formula of the scenario uses it.")
    for key, values in plan.study.sweep.items():
        work: dict[str, set[tuple[str, ...]]] = {}
        for cell in plan.cells:
            others = repr([label for own_key, label in cell.labels.items() if own_key != key])
            work.setdefault(others, set()).add((cell.data.key, *(method.key for method in cell.methods)))
        if len(values) > 1 and all(len(kinds) == 1 for kinds in work.values()):
            raise InputError(f"Sweeping {key} would change nothing: each value gives the same scenario and methods.")
