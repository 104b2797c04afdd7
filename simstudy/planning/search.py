"""Choosing where to simulate next, for one method's sample size.

The size is doubled or halved until the target is bracketed. Replicates then go to three sizes around the current
answer, until it is precise enough. Sizes lie on a fixed grid, so that another search finds them stored.
"""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simstudy.planning.power_curve import Crossing, Point, crossing

FIRST_REPLICATES = 200
SMALLEST_N = 4
_GROWTH = 4
_GRID_STEP = 2 ** (1 / 6)
_SPREAD = (-2, 0, 2)  # grid steps
_MOST_ROUNDS = 10

Wanted = dict[int, int]  # replicates for each n


@dataclass(frozen=True)
class Goal:
    power: float
    precision: float  # the half-width of the interval, as a share of n
    most_replicates: int  # at each size
    smallest_n: int
    largest_n: int


class Answer(NamedTuple):
    crossing: Crossing | None
    points: list[Point]
    note: str = ""


def search(goal: Goal, start: int) -> Generator[Wanted, list[Point], Answer]:
    """Yields what to simulate, and is sent the points that this gives."""
    replicates = min(FIRST_REPLICATES, goal.most_replicates)
    points: dict[int, Point] = {}
    n = min(max(start, goal.smallest_n), goal.largest_n)
    while len({point.power >= goal.power for point in points.values()}) < 2:
        (point,) = yield {n: replicates}
        points[n] = point
        following = max(2 * (n // 4), goal.smallest_n) if point.power >= goal.power else min(2 * n, goal.largest_n)
        if following == n and len({point.power >= goal.power for point in points.values()}) < 2:
            return Answer(None, _ascending(points), _unreached(point, goal))
        n = following

    enough = min(point.n for point in points.values() if point.power >= goal.power)
    guess = enough / math.sqrt(2)
    found = None
    for _ in range(_MOST_ROUNDS):
        centre = round(math.log(guess, _GRID_STEP))
        sizes = {
            min(max(2 * round(_GRID_STEP ** (centre + step) / 2), goal.smallest_n), goal.largest_n) for step in _SPREAD
        }
        new = yield {size: max(replicates, points[size].replicates if size in points else 0) for size in sorted(sizes)}
        points |= {point.n: point for point in new}
        found = crossing(list(points.values()), goal.power, guess)
        is_among_them = found is not None and min(sizes) <= found.n <= max(sizes)
        is_precise = found is not None and found.upper - found.lower <= 2 * goal.precision * found.n
        if (is_among_them and is_precise) or (replicates == goal.most_replicates and (is_among_them or found is None)):
            break
        if found is not None:
            lowest = max(guess / 2, goal.smallest_n)
            highest = min(2 * guess, goal.largest_n)
            guess = float(np.clip(found.n, lowest, highest))
        if is_among_them or found is None:
            replicates = min(_GROWTH * replicates, goal.most_replicates)
    if found is None or not is_among_them:
        return Answer(
            None,
            _ascending(points),
            f"The power is close to {goal.power:g} near n = {guess:.0f}, but rises too slowly to place it.",
        )
    return Answer(found, _ascending(points))


def _ascending(points: dict[int, Point]) -> list[Point]:
    return [points[n] for n in sorted(points)]


def _unreached(last: Point, goal: Goal) -> str:
    if last.power >= goal.power:
        return f"The power is already {last.power:.2f} at n = {last.n}, the smallest size that the design allows."
    largest = f"n = {last.n:,}, the largest size tried (max_n)"
    return f"A power of {goal.power:g} cannot be reached: it is {last.power:.2f} at {largest}."
