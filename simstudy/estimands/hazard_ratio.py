"""What a model's log hazard ratios estimate."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from simstudy.estimands.estimand import Estimand, Estimands, net_of_competing
from simstudy.scenarios.staged import StagedScenario
from simstudy.scenarios.terms import ARM_NAMES, Terms, terms_of

_TEST_ROWS = 4096
_TEST_TIMES = np.linspace(0.001, 0.999, 9)  # as quantiles of the event times
_TRIAL_ROWS = 2**17
_MOST_ENTRIES = 2**23
_TOLERANCE = 1e-6


def result_name(term: str) -> str:
    return f"log_hr_{term}"


def conditional(scenario: StagedScenario, terms: Terms | None = None) -> Estimands:
    """The log hazard ratios between subjects who agree on all else, hidden or not, where those are constant.

    They are those of the given terms if the hazard is log-linear in these, and otherwise of the default terms.
    """
    name = net_of_competing("conditional log hazard ratio", scenario)
    for own in (terms, terms_of(scenario)):
        coef = None if own is None else _exact_coefficients(scenario, own, hold_hidden=True)
        if own is not None and coef is not None:
            return {result_name(term): Estimand(value, name) for term, value in zip(own.names, coef)}
    return {}


def of_model(scenario: StagedScenario, n: int, terms: Terms, strata: Sequence[str] = ()) -> Estimands:
    """What a Cox model with these terms would reach in a huge randomised trial with the same follow-up.

    For a right model that is the conditional log hazard ratio, which is found exactly.
    """
    if _exact_coefficients(scenario, terms, hold_hidden=False) is not None:
        return conditional(scenario, terms)
    if not terms.names or not (scenario.has_treatment or conditional(scenario)):
        return {}
    unadjusted = not strata and terms.inputs <= {*ARM_NAMES, *scenario.parameters}
    name = "marginal log hazard ratio" if unadjusted else "log hazard ratio adjusted for the model's terms"
    name = net_of_competing(f"{name}, as a Cox model finds it in a huge randomised trial", scenario)
    coef = _cox_limit(scenario, n if scenario.analysis else 0, terms, tuple(strata))
    return {result_name(term): Estimand(value, name) for term, value in zip(terms.names, coef) if np.isfinite(value)}


@lru_cache(16)
def _cox_limit(scenario: StagedScenario, n: int, terms: Terms, strata: tuple[str, ...]) -> list[float]:
    from simstudy.survival.cox_solver import fit_cox
    from simstudy.survival.groups import combine_groups

    rows = min(_TRIAL_ROWS, 2 ** int(np.log2(_MOST_ENTRIES / len(terms.names))))
    trial = scenario.seen(scenario.truth.huge_trial(rows, scenario.censoring_factor, n, randomised=True))
    # Each row of the huge trial has a cluster of its own, so clusters cannot be its strata.
    if "cluster" in strata or not trial.event.any():
        return [np.nan] * len(terms.names)
    codes = combine_groups([trial.columns[name] for name in strata]) if strata else None
    fit = fit_cox(terms.evaluate(trial.columns, len(trial.time)), trial.time, trial.event, strata=codes)
    return np.where(np.isinf(fit.standard_errors) | fit.separated, np.nan, fit.coef).tolist()


@lru_cache(16)
def _exact_coefficients(scenario: StagedScenario, terms: Terms, hold_hidden: bool) -> list[float] | None:
    """β if ln H(t | x) = ln H₀(t) + x'β. With `hold_hidden`, H₀ may depend on the hidden covariates."""
    if terms.inputs & set(scenario.added_columns) - ARM_NAMES:
        return None
    values = scenario.truth.values(_TEST_ROWS)
    seen = dict(values)
    if scenario.has_two_arms and scenario.assignment is not None:
        second = np.arange(_TEST_ROWS) % 3 == 0
        values |= scenario.assignment.columns(np.take(scenario.pair, second))
        seen = values | {"a": 2.0 * second - 1, "treated": 1.0 * second}
    design = np.column_stack([np.ones(_TEST_ROWS), terms.evaluate(seen, _TEST_ROWS)])
    population = scenario.truth.population(_TEST_ROWS)
    if not population.event.any():
        return None
    times = np.quantile(population.time[population.event], _TEST_TIMES)[:, None] * np.ones(_TEST_ROWS)

    hidden = scenario.population.hidden if hold_hidden else []
    settings: list[dict[str, Any]] = [{name: values[name][row] for name in hidden} for row in range(3 if hidden else 1)]
    with np.errstate(all="ignore"):
        log_hazard = np.vstack([np.log(scenario.survival(values | held).cumulative_hazard(times)) for held in settings])
    if not np.isfinite(log_hazard).all():
        return None
    coef, _, rank, _ = np.linalg.lstsq(design, log_hazard[0])
    if rank < len(coef) or np.ptp(log_hazard - design @ coef, axis=1).max() > _TOLERANCE:
        return None
    return (coef[1:].round(9) + 0.0).tolist()
