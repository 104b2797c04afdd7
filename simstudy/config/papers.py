"""The papers that simstudy reproduces: each one's citation, studies, figures and assumptions."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from simstudy.config.catalogue import built_in, read


@dataclass(frozen=True)
class Alternative:
    """Another reasonable reading, as overrides of one study."""

    name: str
    statement: str
    study: str
    overrides: dict[str, Any]


@dataclass(frozen=True)
class Assumption:
    name: str
    statement: str
    alternatives: list[Alternative]


@dataclass(frozen=True)
class Paper:
    name: str
    authors: str
    citation: str
    studies: list[str]
    figures: list[str]
    position: int
    by_default: bool = False  # whether `reproduce` runs it when nothing is named
    corrections: list[str] = field(default_factory=list)
    assumptions: dict[str, Assumption] = field(default_factory=dict)

    def alternatives(self, study: str) -> list[Alternative]:
        return [
            each for assumption in self.assumptions.values() for each in assumption.alternatives if each.study == study
        ]


@cache
def papers() -> dict[str, Paper]:
    found = []
    for name, path in built_in("paper").items():
        config = read(path)
        assumptions = {
            key: Assumption(
                key, entry["statement"], [Alternative(k, **v) for k, v in entry.get("alternatives", {}).items()]
            )
            for key, entry in config.pop("assumptions", {}).items()
        }
        found.append(Paper(name, **config, assumptions=assumptions))
    return {paper.name: paper for paper in sorted(found, key=lambda paper: paper.position)}


def paper_of(study: str) -> Paper | None:
    return next((paper for paper in papers().values() if study in paper.studies), None)
