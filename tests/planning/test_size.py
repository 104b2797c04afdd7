from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import simstudy
from simstudy.planning.power_curve import Point
from simstudy.planning.search import Goal, search

pytestmark = pytest.mark.usefixtures("here")
PROPORTIONAL = {"delay": 0, "median": 12, "methods": "LogRank", "n_jobs": 1}


def test_the_events_are_schoenfelds_and_a_second_search_simulates_nothing():
    found = simstudy.sample_size("delayed_effect", 0.9, **PROPORTIONAL).iloc[0]
    events = 4 * (stats.norm.isf(0.025) + stats.norm.ppf(0.9)) ** 2 / np.log(0.7) ** 2
    assert found["events"] == pytest.approx(events, rel=0.03)
    assert found["lower"] < found["n"] < found["upper"] and found["duration"] > 6
    assert Path("results/delayed_effect/size.png").exists()

    stored = {path: path.stat().st_mtime_ns for path in Path().rglob("*.parquet")}
    assert simstudy.sample_size("delayed_effect", 0.9, **PROPORTIONAL)["n"][0] == found["n"]
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*.parquet")} == stored


def test_a_power_that_cannot_be_reached_is_said_so():
    found = simstudy.sample_size("delayed_effect", 0.9, max_n=2000, hr=1, **PROPORTIONAL).iloc[0]
    assert np.isnan(found["n"]) and "cannot be reached" in found["note"]


def test_the_interval_holds_the_true_size():
    def power(n):
        return stats.norm.cdf(np.sqrt(n) / 8 - 1.96)

    true_n = (8 * (1.96 + stats.norm.ppf(0.9))) ** 2
    rng = np.random.default_rng(0)
    holds = []
    for _ in range(300):
        p_values = defaultdict(lambda: rng.random(10_000))
        searching = search(Goal(0.9, 0.02, 10_000, 4, 100_000), 200)
        wanted = next(searching)
        try:
            while True:
                hits = {n: int((p_values[n][:count] < power(n)).sum()) for n, count in wanted.items()}
                wanted = searching.send([Point(n, hits[n], wanted[n], 0, np.nan, np.nan) for n in wanted])
        except StopIteration as finished:
            holds.append(finished.value.crossing.lower <= true_n <= finished.value.crossing.upper)
    assert np.mean(holds) == pytest.approx(0.95, abs=0.04)
