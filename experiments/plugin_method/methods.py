"""A method of one's own is a function from a sample to named numbers."""

import numpy as np
from sklearn.linear_model import LassoCV

import simstudy


def lasso_contrast(sample, folds=5):
    """Regress the doubly robust contrast on the covariates with the lasso, and treat where it is positive."""
    survival, censoring = sample.design("survival")[0], sample.design("censoring")[0]
    outcome = simstudy.doubly_robust_outcome(sample.y, survival, censoring, horizon=sample.horizon)
    received = np.where(sample.treatment > 0, sample.propensity, 1 - sample.propensity)
    contrast = sample.treatment * (outcome - outcome.mean()) / received
    lasso = LassoCV(cv=folds).fit(sample.X, contrast)
    return sample.score_rule(lasso.predict(sample.test_X)) | {"selected": np.count_nonzero(lasso.coef_)}
