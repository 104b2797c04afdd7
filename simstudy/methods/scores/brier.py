"""The Brier score, averaged over time up to the horizon or, with none, up to the sample's default horizon."""

import numpy as np

from simstudy.measures.brier import integrated_brier
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _brier(scoring: Scoring) -> float:
    horizon = scoring.horizon if scoring.horizon < np.inf else scoring.model.horizon_
    return integrated_brier(scoring.model, scoring.X, scoring.y, horizon)


SCORE = Score.number("brier", _brier)
