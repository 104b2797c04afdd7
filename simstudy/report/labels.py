"""Words for measures, keys and cells."""

from collections.abc import Iterable
from typing import Any

from simstudy.engine.results import Entry, Results

_MEASURES = {
    "value": "Value",
    "regret": "Regret",
    "r2": "R²",
    "l2": "L²",
    "r2_sh": "R²_SH",
    "r2_sph": "R²_SPH",
    "misfit": "Cox-Snell misfit",
    "cox_snell": "Cox-Snell residual",
}
_KEYS = {"censoring": "Censoring", "beta": "β", "nu": "ν", "sigma": "σ", "rho2": "ρ²", "method": "Method"}
_LONGEST_TITLE = 45


def measure_name(measure: str) -> str:
    return _MEASURES.get(measure, measure)


def key_name(key: str) -> str:
    return _KEYS.get(key, key)


def value_name(key: str, value: Any) -> str:
    if value is None or value != value:
        return "–"
    return (
        f"{100 * value:.3g}%"
        if key == "censoring"
        else f"{value:g}"
        if isinstance(value, float)
        else str(value)
    )


def replicate_counts(entries: list[Entry]) -> str:
    """Such as "1,000", or "50 to 863" where cells stopped at different counts."""
    counts = sorted({entry.cell["replicates"] for entry in entries})
    return f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")


def describe_cell(results: Results, labels: dict[str, Any], keys: Iterable[str], titles: bool = False) -> str:
    """Such as "weibull, n = 100, 25% censored". With `titles`, a short description stands for a scenario."""

    def part(key: str) -> str:
        value = value_name(key, labels[key])
        if key == "scenario" and titles:
            descriptions = [str(config.get("description")) for config in results.study["scenarios"].values()]
            title = results.study["scenarios"][value].get("description") or value
            return title if len(title) <= _LONGEST_TITLE and descriptions.count(title) == 1 else value
        return (
            value
            if key in ("scenario", "method")
            else f"{value} censored"
            if key == "censoring"
            else f"{key_name(key)} = {value}"
        )

    return ", ".join(part(key) for key in keys if labels[key] is not None)


def assumptions(results: Results, scenarios: Iterable[str]) -> str:
    """What these scenarios assume, or nothing if they follow their source."""
    sentences = []
    for config in (results.study["scenarios"][name] for name in sorted(scenarios)):
        if config.get("origin") == "assumed":
            sentences.append(f"Assumed scenario. {config.get('assumptions') or ''}".strip())
        elif config.get("assumptions"):
            sentences.append(f"One part is assumed. {config['assumptions']}")
    return " ".join(dict.fromkeys(sentences))


def varying_keys(results: Results) -> list[str]:
    """The keys that the study sweeps. A scenario's own censoring rate is not one of them."""
    cells = results.manifest["cells"]
    keys = [key for key in results.keys if len({cell["labels"][key] for cell in cells}) > 1]
    return [key for key in keys if key != "censoring" or len(results.study["censoring"]) > 1]
