"""What is known about a result from its name, which vocabulary.yaml explains."""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

from simstudy.config.catalogue import BUILT_IN, Config, read


@dataclass(frozen=True)
class Word:
    title: str
    primary: float = float("inf")
    large_sample: bool = False
    best: float | None = None
    truth: str = "True value"
    estimand: str = "declared in the scenario"
    is_estimate: bool = True
    instead: str | None = None
    detail: bool = False
    is_rejection: bool = False
    x: str = ""  # for a curve: its horizontal axis, and the meaning of the diagonal
    diagonal: str = ""


@cache
def _vocabulary() -> Config:
    return read(BUILT_IN / "vocabulary.yaml")


@lru_cache(4096)
def word(measure: str) -> Word:
    for name, entry in _vocabulary()["measures"].items():
        if name == measure:
            return Word(**entry)
        if name.endswith("*") and measure.startswith(name[:-1]):
            return replace(Word(**entry), title=entry["title"].replace("{}", measure[len(name) - 1 :]))
    return Word(measure)


def key_title(key: str) -> str:
    return _vocabulary()["keys"].get(key, key)


def choose_primary(declared: str | None, measures: list[str]) -> str:
    """The declared measure if any method returns it, and otherwise the one of the highest rank, or the first."""
    if declared in measures or not measures:
        return declared or "result"
    return min(measures, key=lambda measure: word(measure).primary)
