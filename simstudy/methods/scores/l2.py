"""L², which is 1 if the predicted mean needs no correction."""

from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _l2(scoring: Scoring) -> float:
    return scoring.accuracy.l2


SCORE = Score.number("l2", _l2)
