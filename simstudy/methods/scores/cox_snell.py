"""The Cox-Snell plot, and `misfit`, its distance from the 45° line."""

from typing import Any

import numpy as np

from simstudy.fits.kinds import Output
from simstudy.measures.residuals import cox_snell
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring

CURVES_KEPT = 10  # replicates
CURVE_POINTS = 5_000


def _cox_snell(scoring: Scoring) -> dict[str, Any]:
    plot = cox_snell(scoring.model, scoring.X, scoring.y)
    if scoring.sample.replicate >= CURVES_KEPT:
        return {"misfit": plot.misfit}
    step = 1 + len(plot.hazard) // CURVE_POINTS
    return {"misfit": plot.misfit, "cox_snell": np.column_stack(plot)[::-step][::-1]}


SCORE = Score(_cox_snell, lambda terms: {"misfit": Output(), "cox_snell": Output("curve")})
