"""Learning a treatment rule from a user's data, and saying how good it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simstudy.analysis import columns
from simstudy.analysis.cross_fitting import CrossFit, cross_fit
from simstudy.analysis.dataset import Dataset, check_count, load_dataset
from simstudy.analysis.description import Description, describe
from simstudy.config.catalogue import built_in, read
from simstudy.config.targets import import_target
from simstudy.engine.statistics import Z_95, mean_and_error
from simstudy.errors import InputError, check_choice
from simstudy.rules.propensity import CLIP
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.trial import Trial
from simstudy.survival.target import unpack

METHODS = ("Auto", "Cox", "Q", "L2Q", "ICO", "DRO")
POOR_OVERLAP = 0.05


class Estimate(NamedTuple):
    """With its 95% interval."""

    estimate: float
    lower: float
    upper: float

    @classmethod
    def mean_of(cls, scores: np.ndarray) -> "Estimate":
        mean, _, error = mean_and_error(scores)
        return cls(mean, mean - Z_95 * error, mean + Z_95 * error)


@dataclass(frozen=True)
class RuleEvaluation:
    """`rule` is fitted to all rows, with the arms as ±1. Every value comes from rules that did not see the row."""

    data: Dataset
    arms: list[str]
    rule: TreatmentRule
    description: Description
    recommendations: pd.DataFrame
    value: Estimate
    everyone: dict[str, Estimate]  # the value of giving everyone each arm
    gain: dict[str, Estimate]  # the rule's value less that
    cross_fit: CrossFit
    notes: list[str]


def evaluate_rule(
    data: str | Path | pd.DataFrame,
    time: str,
    event: str,
    treatment: str,
    covariates: Sequence[str],
    propensity: float | str | None = None,
    method: str = "Auto",
    scale: str = "identity",
    folds: int = 5,
    seed: int = 0,
    **reading: Any,
) -> RuleEvaluation:
    """Learn a rule and estimate its value, E[g(min(T, horizon))], as `simstudy rule` does.

    `propensity` is the chance of the arm that sorts second: a number, a column, or None to estimate it.
    `reading` takes `horizon`, `event_value`, `categorical`, `decimal` and `encoding`.
    """
    check_choice("method", method, METHODS)
    check_choice("scale", scale, ("identity", "log"))
    check_count("folds", folds, 2, 100)
    check_count("seed", seed, 0, 2**32)
    roles = {"treatment": treatment} | ({"propensity": propensity} if isinstance(propensity, str) else {})
    dataset = load_dataset(data, time, event, covariates, roles, **reading)
    if not dataset.X.shape[1]:
        raise InputError("A rule needs --covariates that vary.")
    arms, a = _arms(dataset.other["treatment"], folds)
    if (dataset.y["event"] & (dataset.y["time"] < dataset.horizon)).sum() < folds:
        raise InputError(f"There are fewer events before the horizon than the {folds} folds.")
    given = columns.numbers(dataset.other["propensity"]) if "propensity" in roles else propensity
    trial = Trial.sorted(dataset.X.to_numpy(), *unpack(dataset.y), a, given)
    _check_given_propensity(trial, arms)

    rule = _rule(method, horizon=min(dataset.horizon, trial.y["time"].max()), scale=scale, random_state=seed)
    scores = rule.fit(dataset.X, dataset.y, a, given).decision_function(dataset.X)
    fit = cross_fit(rule, trial, scale, folds, seed)
    held_out = fit.second[np.argsort(trial.order)]
    recommendations = pd.DataFrame(
        {
            "recommendation": np.take(arms, scores > 0),
            "score": scores,
            "held_out_recommendation": np.take(arms, held_out),
        },
        dataset.X.index,
    ).reindex(dataset.table.index)
    return RuleEvaluation(
        dataset,
        arms,
        rule,
        describe(dataset.X.iloc[trial.order], scores[trial.order] > 0, arms),
        recommendations,
        Estimate.mean_of(fit.rule_scores),
        {arm: Estimate.mean_of(own) for arm, own in zip(arms, fit.scores)},
        {arm: Estimate.mean_of(fit.rule_scores - own) for arm, own in zip(arms, fit.scores)},
        fit,
        [
            *dataset.notes,
            *_cautions(fit, given is None),
            *(f"The rule's fit is flagged: {f}." for f in rule.flags_),
        ],
    )


def _rule(method: str, **settings: Any) -> TreatmentRule:
    config = read(built_in("method")[method])
    rule = import_target(config.pop("_target_"))()
    return rule.set_params(**{k: v for k, v in (config | settings).items() if k in rule.get_params()})


def _arms(column: pd.Series, folds: int) -> tuple[list[str], np.ndarray]:
    arms, cells = columns.levels(column), columns.labels(column)
    if len(arms) != 2:
        raise InputError(
            f"Column '{column.name}' must have exactly two arms, but has {len(arms)}: {', '.join(arms[:6])}."
        )
    if (fewest := cells.value_counts().min()) < folds:
        raise InputError(
            f"An arm of '{column.name}' has only {fewest} complete rows, fewer than the {folds} folds."
        )
    return arms, np.where(cells == arms[1], 1.0, -1.0)


def _check_given_propensity(trial: Trial, arms: list[str]) -> None:
    """A probability given for the wrong arm would silently bias every value."""
    if (p := trial.propensity) is not None:
        second = trial.a > 0
        implausible = abs(second.sum() - p.sum()) > 4 * np.sqrt(p @ (1 - p))
        if implausible or np.log(np.where(second, (1 - p) / p, p / (1 - p))).sum() > 8:
            raise InputError(
                f"--propensity must be the chance of '{arms[1]}', but it does not fit the data: it averages "
                f"{p.mean():.2f}, and {second.mean():.0%} of rows got '{arms[1]}'. Is it the chance of '{arms[0]}'?"
            )


def _cautions(fit: CrossFit, estimated: bool) -> list[str]:
    rarer, notes = np.minimum(fit.propensity, 1 - fit.propensity), []
    if poor := int((rarer < POOR_OVERLAP).sum()):
        clipped = f" ({(rarer < CLIP).sum()} were clipped at {CLIP:.0%})" if estimated else ""
        notes.append(
            f"Poor overlap: {poor} rows have under a {POOR_OVERLAP:.0%} chance of one arm{clipped}. "
            "The data say little about such subjects. Keep only those who could have had either arm."
        )
    if floored := int(fit.weights.floored.sum()):
        notes.append(
            f"Clipped weights: {floored} rows had under a 5% chance of staying uncensored, which may bias "
            "the values. Choose an earlier --horizon."
        )
    return notes
