"""`size`."""

import inspect
from argparse import Namespace
from typing import Any

from simstudy.cli.terminal import say, show_rows
from simstudy.config.overrides import parse_overrides
from simstudy.planning.sample_size import find_sizes, sample_size

_OWN_KEYS = ("power", "precision", "max_n")


def size_command(arguments: Namespace) -> None:
    overrides = parse_overrides(arguments.overrides)
    defaults = inspect.signature(sample_size).parameters
    own = {key: overrides.pop(key, defaults[key].default) for key in _OWN_KEYS}
    sizing = find_sizes(arguments.study, overrides=overrides, **own)
    rows = []
    notes = []
    for *labels, n, lower, upper, events, duration, replicates, note in sizing.table.values:
        size = f"{n:.0f} ({lower:.0f} to {upper:.0f})" if n == n else "–"
        rows.append([*labels, size, _shown(events, ".0f"), _shown(duration, ".4g"), f"{replicates:,}"])
        notes += [f"{', '.join(map(str, labels))}: {note}"] if note else []
    keys = list(sizing.table)[: len(labels) - 1]
    title = (
        f"Sample size for a power of {sizing.power:g} at alpha = {sizing.alpha:g}, with its 95% Monte Carlo interval"
    )
    show_rows(title, [*keys, "Method", "n", "Events", "Duration", "Replicates"], rows)
    for note in notes:
        say(f"\n{note}", "yellow")
    say(f"\nTable and power curves: {', '.join(map(str, sizing.files[:2]))}")


def _shown(value: Any, form: str) -> str:
    return format(value, form) if value == value else "–"
