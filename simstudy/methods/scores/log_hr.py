"""Each term's log hazard ratio with its standard error, from a model that estimates them."""

import numpy as np

from simstudy.estimands.hazard_ratio import result_name
from simstudy.fits import kinds
from simstudy.methods.scores import Score
from simstudy.methods.scoring import Scoring


def _log_hazard_ratios(scoring: Scoring) -> dict[str, float]:
    results: dict[str, float] = {}
    for term, coef, error in zip(scoring.terms, *(scoring.model.log_hazard_ratios() or ((), ()))):
        named = dict(zip(kinds.estimate(result_name(term)), (coef, error)))
        results |= {name: value for name, value in named.items() if not np.isnan(value)}
    return results


def _outputs(terms: list[str]) -> kinds.Outputs:
    return {name: output for term in terms for name, output in kinds.estimate(result_name(term)).items()}


SCORE = Score(_log_hazard_ratios, _outputs, predicts=False)
