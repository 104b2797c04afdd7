"""The keys of a scenario's config."""

from typing import Any

from simstudy.errors import InputError, check_choice, check_keys

SCENARIO_KEYS = (
    "name",
    "description",
    "origin",
    "assumptions",
    "parameters",
    "covariates",
    "correlation",
    "treatment",
    "survival",
    "censoring",
    "horizon",
    "scale",
    "rho2",
    "solve",
    "bases",
    "truth",
)


def check_layout(config: dict[str, Any]) -> None:
    check_keys("scenario key", config, SCENARIO_KEYS)
    check_choice("origin", config.get("origin") or "printed", ("printed", "assumed"))
    for key in ("parameters", "covariates", "treatment", "survival", "censoring", "solve", "bases", "truth"):
        if not isinstance(config.get(key), dict | None):
            hint = " To set a rate, use the study's censoring=." if key == "censoring" else ""
            raise InputError(f"A scenario's `{key}` must hold keys and values, not {config[key]!r}.{hint}")
