import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from simstudy.rules.ridge import tuned_ridge

PENALTIES = np.logspace(-4, 2, 13)


@pytest.mark.parametrize(("n", "p"), [(80, 1), (80, 9), (30, 45)])
def test_the_penalty_and_slopes_are_those_of_scikit_learns_ridge(n, p):
    rng = np.random.default_rng(p)
    Z = rng.normal(size=(n, p))
    Z[:, p // 2] *= p == 1  # a constant column
    g = 3 + Z[:, 0] + rng.normal(size=n)
    w = rng.exponential(size=n) * (rng.random(n) < 0.7)
    folds = np.arange(n) % 5

    def held_out_error(penalty, held):
        fit = Ridge(penalty * (~held).sum()).fit(Z[~held], g[~held], w[~held])
        return w[held] @ (fit.predict(Z[held]) - g[held]) ** 2

    errors = [sum(held_out_error(penalty, folds == fold) for fold in range(5)) for penalty in PENALTIES]
    slopes, penalty = tuned_ridge(Z, g, w, folds, PENALTIES)
    assert penalty == PENALTIES[np.argmin(errors)]
    assert_allclose(slopes, Ridge(penalty * n).fit(Z, g, w).coef_, atol=1e-9)
