"""Time simstudy beside its peers, and print Markdown tables.

Usage: run.py [scale] [reproduction] [trials] [features] [keys] [commands]
"""

import sys
from importlib import import_module

COMPARISONS = ("reproduction", "trials", "features")
TIMINGS = {
    "keys": ("Scenario", "True values", "A trial of 100", "A trial of 10,000"),
    "commands": ("Command", "Time"),
}


def duration(seconds):
    for limit, factor, unit in ((0.0009995, 1e6, "µs"), (0.9995, 1e3, "ms"), (100, 1, "s")):
        if seconds < limit:
            return f"{seconds * factor:.3g} {unit}"
    return f"{seconds:,.0f} s"


def comparison(work, theirs, ours):
    if theirs is None:
        return f"| {work} | | {duration(ours)} | |"
    return f"| {work} | {duration(theirs)} | {duration(ours)} | {theirs / ours:.3g}× |"


def main(parts):
    # Scale goes first, because a child's peak memory starts from its parent's.
    if "scale" in parts:
        print("| Work | Time | Peak memory |\n|---|---|---|")
        for work, seconds, megabytes in import_module("scale").rows():
            print(f"| {work} | {duration(seconds)} | {megabytes:.0f} MB |", flush=True)
    if set(COMPARISONS) & set(parts):
        print("\n| Work | Peer | simstudy | Ratio |\n|---|---|---|---|")
    for part in (name for name in COMPARISONS if name in parts):
        for row in import_module(part).rows():
            print(comparison(*row), flush=True)
    for part in (name for name in TIMINGS if name in parts):
        print(f"\n| {' | '.join(TIMINGS[part])} |\n{'|---' * len(TIMINGS[part])}|")
        for work, *times in import_module(part).rows():
            print(f"| {work} | {' | '.join(map(duration, times))} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["scale", *COMPARISONS, *TIMINGS])
