"""Schemper and Henderson's explained variation."""

from simstudy.measures.schemper import schemper_henderson
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _r2_sh(scoring: Scoring) -> float:
    return schemper_henderson(scoring.model, scoring.X, scoring.y, scoring.horizon)


SCORE = Score.number("r2_sh", _r2_sh)
