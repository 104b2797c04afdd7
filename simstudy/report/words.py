"""Words for a study's measures, keys and cells. Its `labels` replace any of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from simstudy.config.vocabulary import key_title, word
from simstudy.engine.results import Entry, StoredResults

_LONGEST_TITLE = 45
_STATISTICS = {
    "sd": "empirical SE",
    "rmse": "RMSE",
    "mse": "MSE",
    "model_se": "model SE",
    "se_error": "error of the model SE (%)",
    "coverage_debiased": "coverage without the bias",
    "reject": "rejection rate",
    "relative_precision": "gain in precision (%)",
}


class Words:
    def __init__(self, results: StoredResults, labels: dict[str, str] | None = None) -> None:
        self._results = results
        self._labels = results.study["labels"] | (labels or {})

    def is_labelled(self, name: str) -> bool:
        return name in self._labels

    def measure(self, measure: str) -> str:
        return self._labels.get(measure, word(measure).title)

    def with_scale(self, measure: str, entries: Sequence[Entry]) -> str:
        """Such as "Value (mean log survival time up to 2)". Scales that differ keep the words that they share."""
        scales = [entry.about["scales"][measure].split() for entry in entries if measure in entry.about["scales"]]
        shared = [words[0] for words in zip(*scales) if len(set(words)) == 1]
        if len(shared) < max(map(len, scales), default=0):
            shared = [*shared, "the horizon"] if shared[-1:] == ["to"] else []
        return (
            f"{self.measure(measure)} ({' '.join(shared)})"
            if shared and not self.is_labelled(measure)
            else self.measure(measure)
        )

    def key(self, key: str) -> str:
        return self._labels.get(key, key_title(key))

    def axis(self, key: str) -> str:
        return self._labels.get(
            key, {"n": "Sample size", "censoring": "Censoring rate", "method": ""}.get(key, self.key(key))
        )

    def value(self, key: str, value: Any) -> str:
        if value is None or value != value:
            return "–"
        if key == "censoring":
            return f"{100 * value:.3g}%"
        return (
            f"{value:g}"
            if isinstance(value, float)
            else self._labels.get(value, value)
            if isinstance(value, str)
            else str(value)
        )

    def cell(self, labels: dict[str, Any], keys: Iterable[str], titles: bool = False) -> str:
        """Such as "weibull, n = 100, 25% censored". With `titles`, a short description stands for a scenario."""
        return ", ".join(self._part(key, labels, titles) for key in keys if labels[key] is not None)

    def _part(self, key: str, labels: dict[str, Any], titles: bool) -> str:
        value = self.value(key, labels[key])
        scenarios = self._results.study["scenarios"]
        if key == "scenario" and titles and not self.is_labelled(labels[key]):
            title = scenarios[labels[key]].get("description")
            is_unique = [config.get("description") for config in scenarios.values()].count(title) == 1
            return str(title) if title and is_unique and len(str(title)) <= _LONGEST_TITLE else value
        if key == "censoring":
            return f"{value} censored{' before the horizon' if scenarios[labels['scenario']].get('horizon') else ''}"
        return value if key in ("scenario", "method") else f"{self.key(key)} = {value}"


def statistic_title(statistic: str) -> str:
    return _STATISTICS.get(statistic, statistic.replace("_", " "))


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def replicate_counts(entries: Sequence[Entry]) -> str:
    """Such as "1,000", or "50 to 863" where cells stopped at different counts."""
    counts = sorted({entry.cell["replicates"] for entry in entries})
    return f"{counts[0]:,}" + (f" to {counts[-1]:,}" if len(counts) > 1 else "")


def scenario_assumptions(results: StoredResults, scenarios: Iterable[str]) -> str:
    """What these scenarios assume, or nothing if they follow their source."""
    sentences = []
    for config in (results.study["scenarios"][name] for name in sorted(scenarios)):
        if config.get("origin") == "assumed":
            sentences.append(f"Assumed scenario. {config.get('assumptions') or ''}".strip())
        elif config.get("assumptions"):
            sentences.append(f"One part is assumed. {config['assumptions']}")
    return " ".join(dict.fromkeys(sentences))


def varying_keys(results: StoredResults, entries: Sequence[Entry] | None = None) -> list[str]:
    """The keys that the study sweeps. A scenario's own censoring rate is not one of them."""
    entries = results.entries if entries is None else entries
    keys = [key for key in results.keys if len({entry.labels[key] for entry in entries}) > 1]
    return [key for key in keys if key != "censoring" or len(results.study["censoring"]) > 1]


def departure_note(results: StoredResults) -> str:
    changed = results.manifest["overridden"]
    return (
        f"This run sets {' '.join(changed)}, so it is not the paper's study, and passes no verdict on it."
        if changed
        else ""
    )
