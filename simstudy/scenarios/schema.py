"""The keys of a scenario's config."""

from typing import Any

from simstudy.errors import InputError, check_choice, check_keys

DESCRIPTIVE_KEYS = ("description", "origin", "assumptions")
STAGE_KEYS = (
    "clusters",
    "resample",
    "covariates",
    "treatment",
    "survival",
    "competing",
    "censoring",
    "accrual",
    "analysis",
)
_MAPPINGS = ("parameters", *STAGE_KEYS, "generator", "solve", "bases", "truth")
SCENARIO_KEYS = ("name", *DESCRIPTIVE_KEYS, *_MAPPINGS, "correlation", "horizon", "scale", "rho2")


def check_layout(config: dict[str, Any]) -> None:
    check_keys("scenario key", config, SCENARIO_KEYS)
    check_choice("origin", config.get("origin") or "printed", ("printed", "assumed"))
    for key in _MAPPINGS:
        if not isinstance(config.get(key), dict | None):
            hint = " To set a rate, use the study's censoring=." if key == "censoring" else ""
            raise InputError(f"A scenario's `{key}` must hold keys and values, not {config[key]!r}.{hint}")
    replaced = [key for key in (*STAGE_KEYS, "correlation", "rho2") if config.get(key) is not None]
    if config.get("generator") is not None and replaced:
        raise InputError(f"A generator makes the whole sample, so its scenario cannot also have `{replaced[0]}`.")
