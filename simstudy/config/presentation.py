"""The keys of a study's file that change how its results look, and never the results."""

from pathlib import Path
from typing import Any

from simstudy.config.composition import Composer

KEYS = ("title", "aims", "estimands", "labels", "plots")


def presentation_in(path: Path) -> dict[str, Any]:
    config = Composer([path.parent]).load("study", str(path))
    return {key: config.get(key) for key in KEYS}
