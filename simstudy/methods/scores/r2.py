"""R², the share of the variance of survival time that the predicted mean explains."""

from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _r2(scoring: Scoring) -> float:
    return scoring.accuracy.r2_out_of_sample if scoring.fresh else scoring.accuracy.r2


SCORE = Score.number("r2", _r2)
