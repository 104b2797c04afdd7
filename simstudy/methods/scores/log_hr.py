"""Each term's log hazard ratio with its standard error, from a model that estimates them."""

import math
from functools import cache

from simstudy.estimands.hazard_ratio import result_name
from simstudy.fits import kinds
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _log_hazard_ratios(scoring: Scoring) -> dict[str, float]:
    estimates = scoring.model.log_hazard_ratios()
    if estimates is None:
        return {}
    results = {}
    for term, coef, error in zip(scoring.terms, estimates[0].tolist(), estimates[1].tolist()):
        for name, value in zip(_names(term), (coef, error)):
            if not math.isnan(value):
                results[name] = value
    return results


@cache
def _names(term: str) -> list[str]:
    """Of the estimate and its standard error."""
    return list(kinds.estimate(result_name(term)))


def _outputs(terms: list[str]) -> kinds.Outputs:
    return {name: output for term in terms for name, output in kinds.estimate(result_name(term)).items()}


SCORE = Score(_log_hazard_ratios, _outputs, predicts=False)
