"""Stare, Perme and Henderson's explained variation."""

from simstudy.measures.stare import stare_perme_henderson
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _r2_sph(scoring: Scoring) -> float:
    return stare_perme_henderson(scoring.y, scoring.risk, scoring.horizon)


SCORE = Score.number("r2_sph", _r2_sph)
