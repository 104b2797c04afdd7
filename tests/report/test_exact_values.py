"""Summaries, claims and plots of methods whose every result is known in advance."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from studies import compute, verdicts, write_study

import simstudy
from simstudy.report.plots.choosing import study_figures
from simstudy.report.plots.layout import draw

pytestmark = pytest.mark.usefixtures("here")

X = np.array([0.1, 0.5, 0.2, 0.9, 0.4, 0.3, 1.4, 0.6, 0.8, 0.0, 0.7, 0.25])
TRUTH = 0.75
SOURCE = f"""
    X = {X.tolist()}
    def low(sample):
        x = X[sample.replicate]
        return {{'x': x, 'x_lower': x - 0.2, 'x_upper': x + 0.4}}
    def high(sample):
        return {{'x': 2 * X[sample.replicate] + 1, 'x_se': 0.5}}
    def higher(sample):
        return {{'x': 3 * X[sample.replicate] + 5}}
"""


def results_with(**claim):
    scenarios = {"s": {"defaults": ["weibull"], "truth": {"x": TRUTH}}}
    claims = {"c": {"statement": "…", "measure": "x", **claim}} if claim else {}
    return compute(write_study(SOURCE, ["low", "high", "higher"], scenarios=scenarios, replicates=12, claims=claims))[0]


def verdict(**claim):
    return verdicts(results_with(**claim)).iloc[0]


def test_the_summary():
    low, high, _ = (row for _, row in results_with().summary().query("measure == 'x'").iterrows())
    squares = (X - TRUTH) ** 2
    rmse = np.sqrt(squares.mean())
    assert_allclose([low["mean"], low["sd"], low["mcse"]], [X.mean(), X.std(ddof=1), stats.sem(X)])
    assert_allclose([low["bias"], low["rmse"]], [-0.2375, rmse])
    assert_allclose(low["rmse_mcse"], stats.sem(squares) / (2 * rmse))
    assert low["coverage"] == 6 / 12  # x from 0.35 to 0.95
    assert high["coverage"] == 5 / 12  # x up to 0.365


def test_intervals_hold_together_by_bonferronis_correction():
    found = verdict(of={"method": ["low", "high", "higher"]}, above=0)
    expected = stats.ttest_1samp(X, 0).confidence_interval(1 - 0.05 / 3)
    assert_allclose([found["estimate"], found["lower"], found["upper"]], [X.mean(), *expected])


def test_in_order_matches_one_to_one():
    sides = {"of": {"method": ["high", "higher"]}, "minus": {"method": ["low", "high"]}, "between": [0, 5.5]}
    assert verdict(**sides, in_order=True)["verdict"] == "reproduced"
    assert verdict(**sides, in_order=True)["estimate"] == pytest.approx(X.mean() + 4)
    assert verdict(**sides)["estimate"] == pytest.approx(2 * X.mean() + 5)


@pytest.mark.parametrize(("method", "bias"), [("low", -0.2375), ("high", 1.275)])
def test_bias_has_a_sign_and_absolute_bias_has_none(method, bias):
    assert verdict(of={"method": method}, statistic="bias", above=0)["estimate"] == pytest.approx(bias)
    assert verdict(of={"method": method}, statistic="absolute_bias", above=0)["estimate"] == pytest.approx(abs(bias))


def test_boxes_stand_at_the_quartiles():
    results = results_with()
    (axes,) = draw(results, study_figures(results)[0]).axes
    heights = [box.get_path().vertices[:, 1] for box in axes.patches]
    expected = [np.quantile(x, [0.25, 0.75]) for x in (X, 2 * X + 1, 3 * X + 5)]
    assert_allclose([[y.min(), y.max()] for y in heights], expected)


def test_the_large_sample_truth_is_the_populations():
    summary = compute("li_cox", scenarios="weibull", n=50, censoring=0, replicates=2)[0].summary()
    truth = summary.set_index("measure")["truth"]
    assert_allclose(truth[["r2", "l2"]], [0.2053, 1], atol=3e-4)


def test_methods_share_their_working_models(monkeypatch):
    from simstudy.survival import pseudo_outcomes

    fits = []
    fit_cox = pseudo_outcomes.fit_cox
    monkeypatch.setattr(
        pseudo_outcomes, "fit_cox", lambda *data, **options: fits.append(1) or fit_cox(*data, **options)
    )
    compute("zhao_linear", scenarios="cox_cox", n=100, replicates=3)
    assert len(fits) == 2 * 3  # one model of survival and one of censoring, for all five methods


RELEASED_SAMPLES = {
    "nonlinear": [819.7366564, 805.6318091],
    "aft_aft": [857.6073624, 822.9713689],
    "inverse_gaussian": [578.821791, 698.3367547],
    "two_group": [98.6385108, 111.3000299],
}


@pytest.mark.parametrize("name", RELEASED_SAMPLES)
def test_a_scenario_and_seed_keep_giving_the_same_sample(name):
    in_study = simstudy.replay({"scenarios": [name], "methods": ["CoxPH"], "n": 50, "censoring": 0.3}, replicate=7).data
    alone = simstudy.load_scenario(name).sample(50, seed=3)
    assert_allclose([data.sum().sum() for data in (in_study, alone)], RELEASED_SAMPLES[name], rtol=1e-7)
