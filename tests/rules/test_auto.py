from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from samples import trial
from scipy.special import expit

from simstudy import AutoRule, survival_target
from simstudy.rules import spike_slab
from simstudy.survival.links import LINKS


def learn(log_time, chance=lambda X: 0.5, p=8, n=800, scale="log"):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    a = np.where(rng.random(n) < chance(X), 1, -1)
    T, C = np.exp(log_time(X, a, np.log(rng.exponential(size=n)))), rng.exponential(5, n)
    rule = AutoRule(3, scale).fit(X, survival_target(np.minimum(T, C), T <= C), a)
    new = rng.normal(size=(2000, p))
    return new, rule.predict(new)


@pytest.mark.parametrize(
    "contrast",
    [lambda X: np.sign(X[:, 2] - 0.5), lambda X: X[:, 0] * X[:, 1], lambda X: X[:, 3] ** 2 - 1],
    ids=["threshold", "product", "curve"],
)
def test_finds_nonlinear_rules(contrast):
    X, arms = learn(lambda X, a, noise: X[:, 4] / 2 + contrast(X) * a / 2 + noise)
    assert np.average(arms == np.sign(contrast(X)), weights=np.abs(contrast(X))) > 0.95


def test_is_not_fooled_by_confounding():
    _, arms = learn(lambda X, a, noise: X[:, 0] - 0.25 * a + noise, chance=lambda X: expit(1.5 * X[:, 0]))
    assert np.mean(arms == -1) > 0.9


@pytest.mark.parametrize(("scale", "better"), [("log", 1), ("identity", -1)])
def test_with_crossing_hazards_the_scale_decides(scale, better):
    _, arms = learn(lambda X, a, noise: np.where(a > 0, noise / 5 - 0.1, 2.5 * noise + 0.8), scale=scale, n=1500)
    assert np.mean(arms == better) > 0.9


def test_screens_many_covariates():
    X, arms = learn(lambda X, a, noise: X[:, 150] * a / 2 + noise, p=200)
    assert np.mean(arms == np.sign(X[:, 150])) > 0.9


@pytest.mark.parametrize("case", ["constant covariates", "one covariate", "one event", "one event time"])
def test_edge_cases_give_finite_scores(case):
    X, y, a = trial(0, n=60)
    X = 0 * X if case == "constant covariates" else X[:, :1] if case == "one covariate" else X
    if case == "one event":
        y["event"] = y["time"] == y["time"].min()
    if case == "one event time":
        y["time"] = np.where(y["event"], 1, 2)
    assert np.isfinite(AutoRule(2).fit(X, y, a).decision_function(X + 100)).all()


@pytest.mark.parametrize("link", LINKS.values(), ids=LINKS)
@pytest.mark.parametrize("event", [True, False])
def test_each_links_terms_are_the_derivatives_of_its_cdf(link, event):
    z, h, events = np.linspace(-3, 2, 11), 1e-4, np.full(11, event)
    value, slope, curvature = link.terms(z, events)
    density = (link.cdf(z + h) - link.cdf(z - h)) / (2 * h)
    above, below = link.terms(z + h, events)[0], link.terms(z - h, events)[0]
    assert_allclose(np.exp(value), density if event else 1 - link.cdf(z), rtol=1e-6)
    assert_allclose([slope, curvature], [(above - below) / (2 * h), (2 * value - above - below) / h**2], atol=1e-5)


def test_the_sampler_matches_exact_enumeration():
    G, b, rate, spread = np.array([[50.0, 20], [20, 40]]), np.array([14.0, 3]), 0.3, 0.25
    chi_squares, total, weighted = np.random.default_rng(0).chisquare(4, 4000), 0, np.zeros(2)
    for chosen, variance in product(map(np.array, product([False, True], repeat=2)), 4 * spread**2 / chi_squares):
        precision, mean = G[chosen][:, chosen] + np.eye(chosen.sum()) / variance, np.zeros(2)
        mean[chosen] = np.linalg.solve(precision, b[chosen])
        weight = (
            np.where(chosen, rate, 1 - rate).prod() * np.exp(b @ mean / 2) / np.linalg.det(precision * variance) ** 0.5
        )
        total, weighted = total + weight, weighted + weight * mean
    zeros, fixed_rate = np.zeros(2, int), 1e6 * np.array([[rate, 1 - rate]])
    prior = spike_slab.Prior(
        zeros,
        np.zeros((2, 2), int),
        zeros[:1],
        np.zeros(1),
        fixed_rate,
        np.ones((2, 2)),
        zeros[:1],
        np.array([spread]),
    )
    posterior = spike_slab.sample(G, b, prior, np.zeros(2), 50_000, np.random.default_rng(1))
    assert_allclose(posterior.mean, weighted / total, atol=0.004)
