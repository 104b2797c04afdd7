import numpy as np
import pytest
from lifelines import KaplanMeierFitter
from numpy.testing import assert_allclose
from samples import censored, rescaled

from simstudy import InputError, PseudoOutcomes, doubly_robust_outcome, survival_target
from simstudy.survival.baseline import kalbfleisch_prentice

HORIZON = 1.5


def bias(seed, tied, survival_right, censoring_right, sign="corrected"):
    """G(τ | x) ≥ 0.22 for everyone. Tied times are rounded up to six visits."""
    rng = np.random.default_rng(seed)
    x, noise = rng.uniform(-1, 1, (2, 1500, 1))
    T, C = rng.exponential(np.exp(-1.5 * x[:, 0])), rng.exponential(np.exp(1.2 - 1.2 * x[:, 0]))
    if tied:
        T, C = np.ceil(4 * T) / 4, np.ceil(4 * C) / 4
    y = survival_target(np.minimum(T, C), T <= C)
    bases = (x if survival_right else noise, x if censoring_right else noise)
    R = PseudoOutcomes(HORIZON, sign=sign).fit(y, *bases).transform(y, *bases)
    return np.mean(R - np.log(np.minimum(T, HORIZON)))


def z_score(*settings):
    biases = [bias(seed, *settings) for seed in range(20)]
    return np.mean(biases) / (np.std(biases, ddof=1) / np.sqrt(len(biases)))


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("survival_right", "censoring_right"), [(True, True), (True, False), (False, True)])
def test_unbiased_when_either_model_is_right(tied, survival_right, censoring_right):
    assert abs(z_score(tied, survival_right, censoring_right)) < 3


@pytest.mark.parametrize("tied", [False, True])
def test_biased_when_both_are_wrong_or_the_sign_is_as_printed(tied):
    assert abs(z_score(tied, False, False)) > 8
    assert abs(z_score(tied, True, False, "printed")) > 8


def test_without_censoring_it_is_the_outcome_and_flagged():
    X, y = censored(0)
    y["event"] = True
    assert_allclose(doubly_robust_outcome(y, X, X, horizon=2), np.log(np.minimum(y["time"], 2)))
    assert "no censored rows" in PseudoOutcomes(2).fit(y, X, X).flags_


@pytest.mark.parametrize("ties", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_order_does_not_matter_and_a_unit_shifts_the_log(seed, ties):
    X, y = censored(seed, ties=ties)
    order = np.random.default_rng(seed).permutation(len(y))
    days = doubly_robust_outcome(rescaled(y[order], 365), X[order], X[order], horizon=730)
    assert_allclose(days - np.log(365), doubly_robust_outcome(y, X, X, horizon=2)[order], atol=1e-8)


@pytest.mark.parametrize("ties", [False, True])
def test_without_covariates_both_outcomes_average_to_the_kaplan_meier_mean(ties):
    _, y = censored(5, ties=ties)
    nothing = np.zeros((len(y), 1))
    curve = KaplanMeierFitter().fit(y["time"], y["event"]).survival_function_
    edges = np.r_[curve.index[curve.index < 2], 2]
    expected = curve.to_numpy()[: len(edges) - 1, 0] @ np.diff(edges)
    fitted = PseudoOutcomes(2, "identity").fit(y, nothing, nothing)
    assert_allclose(fitted.transform(y, nothing, nothing).mean(), expected)
    assert_allclose(np.mean(fitted.weights(y, nothing).values * fitted.outcome(y)), expected)


def test_steps_solve_the_kalbfleisch_prentice_equation():
    X, y = censored(6, ties=True)
    time, event, risk = y["time"], y["event"], np.exp(X[:, 0])
    steps = kalbfleisch_prentice(X[:, 0].copy(), time.copy(), event.copy())
    for u, log_step in list(zip(np.unique(time[event]), steps))[:-1]:
        failing = risk[(time == u) & event]
        assert_allclose(np.sum(failing / -np.expm1(-np.exp(log_step) * failing)), risk[time >= u].sum())


def test_new_rows_are_transformed_one_by_one():
    X, y = censored(7)
    fitted = PseudoOutcomes(2).fit(y[:80], X[:80], X[:80])
    singly = [fitted.transform(y[[i]], X[[i]], X[[i]])[0] for i in range(80, 120)]
    assert_allclose(fitted.transform(y[80:], X[80:], X[80:]), singly)


def test_separated_working_models_give_finite_flagged_outcomes():
    X, y = censored(8, n=50, p=41)
    fitted = PseudoOutcomes(2).fit(y, X, X)
    assert {"survival model: separation", "censoring model: separation"} <= set(fitted.flags_)
    assert np.isfinite(fitted.transform(y, X, X)).all() and np.isfinite(fitted.transform(y, -X, -X)).all()


def test_an_event_at_zero_is_refused_on_the_log_scale_only():
    X, y = censored(9)
    y[3] = (True, 0)
    assert doubly_robust_outcome(y, X, X, horizon=2, scale="identity")[3] == 0
    with pytest.raises(InputError, match="time 0"):
        doubly_robust_outcome(y, X, X, horizon=2)


@pytest.mark.parametrize("ties", [False, True])
def test_the_outcome_is_its_formula_taken_row_by_row(ties):
    X, y = censored(2, n=60, p=2, ties=ties)
    horizon = np.quantile(y["time"], 0.9)
    fitted = PseudoOutcomes(horizon, "identity", floor=0.4).fit(y, X, X)
    events = fitted.survival_.curves(X)
    censorings = fitted.censoring_.curves(X)

    def mean_after(row, time):
        later = events.times > time
        survival = np.exp(-np.exp(events.eta[row] + events.log_steps[later].clip(max=50)).cumsum())
        return -np.diff(np.r_[1, survival, 0]) @ np.r_[events.times[later], horizon]

    expected = []
    for row, (event, time) in enumerate(y):
        before = censorings.times[censorings.times < min(time, horizon)]
        inverse = np.minimum(np.exp(np.exp(censorings.eta[row] + censorings.log_hazard[: len(before) + 1])), 1 / 0.4)
        V = min(time, horizon) if event or time >= horizon else mean_after(row, time)
        expected.append(V * inverse[-1] - np.diff(inverse) @ [mean_after(row, c) for c in before])
    assert_allclose(fitted.transform(y, X, X), expected, atol=1e-10)
    assert_allclose(fitted.expected(X), [mean_after(row, 0) for row in range(len(y))])
