"""A scenario's config, fitted to a data set."""

from typing import Any

import numpy as np
from scipy.special import expit

from simstudy.own_data.dataset import Dataset, two_arms
from simstudy.own_data.mimic.baselines import fit_baselines, tabulated_law
from simstudy.own_data.mimic.formulas import Terms, literal, rounded
from simstudy.rules.propensity import PropensityModel
from simstudy.survival.cox_solver import fit_cox
from simstudy.survival.pseudo_outcomes import censoring_times
from simstudy.survival.selection import RIDGE, select_terms
from simstudy.survival.target import unpack

MOST_ROWS = 2_000  # that stand for the population when the baselines are fitted
_NEGLIGIBLE_SPREAD = 0.02  # of the chance of treatment between subjects


def fit_scenario(dataset: Dataset, terms: Terms, resample: dict[str, Any]) -> dict[str, Any]:
    """Survival and censoring each follow a Cox model. Censoring takes only the terms that the data support."""
    time, event = unpack(dataset.y)
    has_treatment = "treatment" in dataset.other
    treated = two_arms(dataset.other["treatment"])[1] > 0 if has_treatment else np.zeros(len(time), bool)
    design = np.column_stack([terms.matrix, treated])
    survival = _coefficients(design, time, event, list(range(design.shape[1] - (not has_treatment))))
    exposure = censoring_times(time, event)
    censoring = _coefficients(design, exposure, ~event, select_terms(design, exposure, ~event), RIDGE)
    treatment, chance = _treatment(terms, treated) if has_treatment else (None, np.zeros(len(time)))

    rows = np.argsort(terms.matrix @ survival[:-1])[
        np.linspace(0, len(time) - 1, min(len(time), MOST_ROWS)).astype(int)
    ]
    kinds = np.vstack([np.column_stack([terms.matrix[rows], np.full(len(rows), arm)]) for arm in (0, 1)])
    risks = np.exp([kinds @ survival, kinds @ censoring])
    survival_law, censoring_law = map(
        tabulated_law, fit_baselines(time, event, risks, np.append(1 - chance[rows], chance[rows]))
    )

    effect = ["effect * treated"] * has_treatment
    by_arm = [f"{censoring[-1]:.4g} * treated"] * bool(censoring[-1])
    is_censored = (~event & (time < time.max())).any()
    config = {
        "description": f"A mimic of {literal(resample['file'].rpartition('/')[2])}",
        "parameters": {"effect": float(survival[-1])} if has_treatment else None,
        "resample": resample if terms.names else None,
        "treatment": treatment,
        "survival": {**survival_law, "log_hazard_ratio": terms.formula(survival, *effect)},
        "censoring": {**censoring_law, "log_hazard_ratio": terms.formula(censoring, *by_arm)} if is_censored else None,
        "horizon": survival_law["times"][-1],
        "scale": "identity",
    }
    return {key: value for key, value in config.items() if value is not None}


def _coefficients(
    design: np.ndarray, time: np.ndarray, event: np.ndarray, columns: list[int], ridge: float = 0
) -> np.ndarray:
    """Zero for the other columns. A fit with no finite maximum is made again with a ridge penalty."""
    fit = fit_cox(design[:, columns], time, event, ridge=ridge)
    if fit.separated or not fit.converged:
        fit = fit_cox(design[:, columns], time, event, ridge=RIDGE)
    coef = np.zeros(design.shape[1])
    coef[columns] = fit.coef
    return rounded(coef)


def _treatment(terms: Terms, treated: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    """Its config, and each row's chance of treatment: one number if the data look randomised."""
    model = PropensityModel(terms.matrix, 2.0 * treated - 1)
    if model.unclipped(terms.matrix).std() < _NEGLIGIBLE_SPREAD:
        share = round(float(treated.mean()), 4)
        return {"probability": share}, np.full(len(treated), share)
    slopes = rounded(model.coef[1:] / model.spread)
    intercept = round(float(model.coef[0] - model.centre @ slopes), 4)
    config = {"probability": f"expit({terms.formula(slopes, str(intercept))})", "known": False}
    return config, expit(intercept + terms.matrix @ slopes)
