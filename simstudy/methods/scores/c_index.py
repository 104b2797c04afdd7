"""Harrell's concordance, for the events up to the horizon."""

from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring
from simstudy.survival.concordance import concordance
from simstudy.survival.target import unpack, within


def _c_index(scoring: Scoring) -> float:
    time, event = unpack(scoring.y)
    return concordance(time, event & within(time, scoring.horizon), scoring.risk)


SCORE = Score.number("c_index", _c_index)
