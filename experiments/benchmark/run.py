"""Time simstudy beside the usual stack, and print Markdown tables.

Usage: run.py [scale] [reproduction] [features]
"""

import sys
from importlib import import_module


def duration(seconds):
    return (
        f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s" if seconds < 100 else f"{seconds:,.0f} s"
    )


def main(parts):
    # Scale goes first, because a child's peak memory starts from its parent's.
    if "scale" in parts:
        print("| Work | Time | Peak memory |\n|---|---|---|")
        for work, seconds, megabytes in import_module("scale").rows():
            print(f"| {work} | {duration(seconds)} | {megabytes:.0f} MB |", flush=True)
    print("\n| Work | Baseline | simstudy | Ratio | Target |\n|---|---|---|---|---|")
    for part in (name for name in ("reproduction", "features") if name in parts):
        for work, theirs, ours, target in import_module(part).rows():
            if theirs is None:
                cells, met = f"| {duration(ours)} | | {target:g} s", ours <= target
            else:
                cells, met = (
                    f"{duration(theirs)} | {duration(ours)} | {theirs / ours:.3g}× | {target:g}×",
                    theirs / ours >= target,
                )
            print(f"| {work} | {cells}{'' if met else ', missed'} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["scale", "reproduction", "features"])
