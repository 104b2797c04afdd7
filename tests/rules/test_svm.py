import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist, pdist
from sklearn.svm import SVC

from simstudy.rules import gaussian_kernel
from simstudy.rules.active_set import linear_path
from simstudy.rules.smo import gaussian_path
from simstudy.rules.svm import Path
from simstudy.rules.tuning import tuned_svm

TOLERANCE = 1e-3


def problem(seed, shape):
    rng = np.random.default_rng(seed)
    n, p = {"wide": (25, 60), "one covariate": (150, 1)}.get(shape, (150, 12))
    X = rng.normal(size=(n, p))
    if shape == "duplicates":
        X = 1.0 * (X[:, :3] > 0)
        X = np.column_stack([X, X[:, 0], 0 * X[:, 0]])
    y = np.where(X[:, 0] / 2 + rng.normal(size=n) + 1.2 * (shape == "unbalanced") > 0, 1.0, -1.0)
    weight = np.ones(n) if shape == "duplicates" else rng.exponential(size=n) ** 2 * (rng.random(n) > 0.2)
    return X, y, weight


@pytest.mark.parametrize("shape", ["plain", "wide", "one covariate", "duplicates", "unbalanced"])
@pytest.mark.parametrize("kernel", ["linear", "gaussian"])
@pytest.mark.parametrize("seed", range(3))
def test_objective_matches_svc_and_libsvms_stopping_rule_holds(kernel, shape, seed):
    X, y, weight = problem(seed, shape)
    costs, used = 2.0 ** np.arange(-8, 3), weight > 0
    if kernel == "linear":
        K, path = X @ X.T, Path(*linear_path(X, y, weight, costs, TOLERANCE))
    else:
        single = gaussian_kernel.training_kernel(X, 1.0)[0]
        K, path = single.astype(float), Path(*gaussian_path(single, y, weight, costs, TOLERANCE))
    assert path.converged
    for cost, beta, intercept, decision in zip(costs, *path[:3]):
        svc = SVC(C=cost, kernel="precomputed", tol=1e-5).fit(K[used][:, used], y[used], weight[used])
        theirs = np.zeros(len(y))
        theirs[np.flatnonzero(used)[svc.support_]] = svc.dual_coef_[0]
        assert_allclose(*(b @ K @ b / 2 - y @ b for b in (beta, theirs)), rtol=2e-4)
        assert_allclose(decision, beta @ K + intercept, atol=1e-7)

        bound, residual, slack = cost * weight * y, y - beta @ K, 1e-9 * cost
        low, high = np.minimum(bound, 0), np.maximum(bound, 0)
        assert abs(beta.sum()) < 1e-8 and (beta >= low - slack).all() and (beta <= high + slack).all()
        assert residual[beta < high - slack].max() - residual[beta > low + slack].min() <= TOLERANCE * 1.001


@pytest.mark.parametrize("seed", range(4))
def test_tuning_picks_the_cost_that_svc_does(seed):
    X, y, weight = problem(seed, "plain")
    weight, costs, folds = (
        (weight + 0.1) / (weight + 0.1).mean(),
        4.0 ** np.arange(-5, 0),
        np.arange(len(y)) % 5,
    )

    def agreement(cost, held):
        svc = SVC(C=cost, kernel="linear", tol=1e-6).fit(X[~held], y[~held], weight[~held])
        return weight[held] @ (svc.predict(X[held]) == y[held])

    scores = np.round([sum(agreement(cost, folds == fold) for fold in range(5)) for cost in costs], 8)
    assert tuned_svm(X, True, y * weight, costs, folds, 1e-6).cost == costs[scores.argmax()]


@pytest.mark.parametrize("linear", [True, False])
def test_one_class_gives_a_flagged_constant_rule(linear):
    X, _, weight = problem(0, "plain")
    points = X if linear else gaussian_kernel.training_kernel(X, 1.0)[0]
    svm = tuned_svm(points, linear, weight, np.array([1.0, 2.0]), np.arange(len(X)) % 5, TOLERANCE)
    assert (svm.intercept, svm.cost, svm.flags) == (1, 1, ("one class in a fold",)) and not svm.dual.any()


@pytest.mark.parametrize("n", [30, 31])
def test_single_precision_kernel_is_within_a_millionth(n):
    rng = np.random.default_rng(0)
    Z, new, dual = rng.normal(size=(n, 30)), rng.normal(size=(500, 30)), rng.normal(size=n)
    K, h = gaussian_kernel.training_kernel(Z, 1.0)
    assert_allclose(h, np.median(pdist(Z, "sqeuclidean")), rtol=1e-6)
    assert_allclose(K, np.exp(-cdist(Z, Z, "sqeuclidean") / h), atol=1e-6)
    ours = gaussian_kernel.KernelContrast(Z, np.zeros(30), np.ones(30), h, dual, 0.0)(new)
    assert np.abs(ours - np.exp(-cdist(new, Z, "sqeuclidean") / h) @ dual).max() < 1e-6 * np.abs(dual).sum()


def test_a_tolerance_beyond_single_precision_is_reached():
    X, y, weight = problem(0, "plain")
    K = gaussian_kernel.training_kernel(X, 1.0)[0]
    path = Path(*gaussian_path(K, y, weight, np.array([8.0]), 1e-10))
    beta = path.dual[0]
    is_free = (beta != 0) & (np.abs(beta) < 8 * weight)
    assert path.converged
    assert np.ptp((y - beta @ K.astype(float))[is_free]) < 1.1e-10
