"""What to draw: a paper's figure, or one that a study's `plots` key or a call of `plot` asks for."""

import re
from dataclasses import dataclass, field, fields
from typing import Any, Literal, get_type_hints

from simstudy.config.catalogue import built_in, read
from simstudy.errors import InputError, check_choice, check_keys
from simstudy.evaluation.statistics import STATISTICS
from simstudy.targets import typed

KINDS = ("boxes", "curves", "lollipop", "zip", "nested", "overlay")
_ALIASES = {"power": "curves", "box": "boxes", "boxplot": "boxes", "nested_loop": "nested", "lollipops": "lollipop"}
_SPELLINGS = {"measure": "measures", "colors": "colours", "format": "formats", "xlabel": "x_label", "ylabel": "y_label"}
_SHARED = ("colours", "order", "size", "formats", "dpi", "note")  # what `plots` may set for all of a study's figures
_LARGEST_INCHES = 50
_MOST_DPI = 1200


@dataclass(frozen=True)
class FigureSpec:
    """`panels` lists the keys that tell panels apart. The last one runs across, unless `wrap` sets the columns."""

    name: str
    measures: list[str]
    kind: str | None = None
    statistic: str = "mean"
    title: str | None = None
    x: str | None = None
    panels: list[str] = field(default_factory=list)
    where: dict[str, Any] = field(default_factory=dict)
    x_label: str | None = None
    y_label: str | None = None
    wrap: int | None = None
    share_y: bool = True
    labels: dict[str, str] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)  # of methods
    colours: dict[str, str] = field(default_factory=dict)  # of methods
    groups: dict[str, list[Any]] = field(default_factory=dict)  # of x values, coloured alike
    lines: dict[str, list[str]] = field(default_factory=dict)  # each drawn at the highest of some population facts
    note: str | bool = True  # text to add under the figure, or False for no note at all
    size: tuple[float, float] | None = None  # in inches
    formats: list[Literal["png", "pdf", "svg", "eps", "tiff"]] = field(default_factory=lambda: ["png", "pdf"])
    dpi: int = 200
    # For a paper's figure.
    heading: str = ""
    study: str = ""
    most_replicates: int | None = None

    @classmethod
    def parse(cls, name: str, config: Any) -> "FigureSpec":
        keys = [f.name for f in fields(cls)[1:]]
        check_keys(f"key (in plot '{name}')", config, [*keys, *_SPELLINGS])
        types = get_type_hints(cls)
        given = {_SPELLINGS.get(key, key): value for key, value in config.items()}
        given = {key: typed(f"{key} (in plot '{name}')", value, types[key]) for key, value in given.items()}
        given["kind"] = _ALIASES.get(given.get("kind") or "", given.get("kind"))
        spec = cls(re.sub(r"[^\w.-]+", "_", str(name)).lstrip(".")[:100], **{"measures": [], **given})
        check_choice("kind of plot", spec.kind or "boxes", KINDS)
        check_choice("statistic", spec.statistic, STATISTICS)
        if not all(0 < inches <= _LARGEST_INCHES for inches in spec.size or ()) or not 0 < spec.dpi <= _MOST_DPI:
            raise InputError(
                f"A plot's size is in inches, up to {_LARGEST_INCHES}, and its dpi is at most {_MOST_DPI}."
            )
        return spec


def paper_figure(name: str) -> FigureSpec:
    return FigureSpec.parse(name, read(built_in("figure")[name]))


def shared_options(plots: dict[str, Any]) -> dict[str, Any]:
    check_keys("key (in plots)", plots, [*_SHARED, "colors", "format", "figures"])
    return {_SPELLINGS.get(key, key): value for key, value in plots.items() if key != "figures"}


def listed_figures(plots: dict[str, Any]) -> list[FigureSpec]:
    """Those under `plots.figures`, which take the place of the automatic ones."""
    shared = shared_options(plots)
    FigureSpec.parse("plots", shared)
    figures = plots.get("figures") or {}
    check_keys("figure", figures, figures)
    return [
        FigureSpec.parse(name, shared | config if isinstance(config, dict) else config)
        for name, config in figures.items()
    ]
