"""How far each pseudo-outcome's mean is from the truth."""

import numpy as np

from simstudy import PseudoOutcomes


def mean_outcome(sample, censoring_basis, sign="corrected", floor=0.05, inverse_weighted=False):
    """The sample mean of the pseudo-outcome, less that of the true E[ln T | X, A]."""
    survival, censoring = sample.design("survival")[0], sample.design(censoring_basis)[0]
    outcomes = PseudoOutcomes(sample.horizon, floor=floor, sign=sign).fit(sample.y, survival, censoring)
    if inverse_weighted:
        R = outcomes.outcome(sample.y) * outcomes.weights(sample.y, censoring).values
    else:
        R = outcomes.transform(sample.y, survival, censoring)
    minus, plus = (sample.scenario.truth.conditional_mean(sample.data, arm) for arm in (-1, 1))
    return {"error": np.mean(R - np.where(sample.treatment > 0, plus, minus))}
