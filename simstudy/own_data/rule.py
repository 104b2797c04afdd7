"""Learning a treatment rule from a user's data, and saying whether it helps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError, check_choice
from simstudy.own_data.cross_fitting import CrossFit, Estimate
from simstudy.own_data.dataset import Dataset, FollowUp, load_dataset, two_arms
from simstudy.own_data.description import Description, describe
from simstudy.own_data.follow_up import overlap_notes
from simstudy.own_data.recommender import Recommender
from simstudy.own_data.verdict import Verdict
from simstudy.rules.auto import AutoRule
from simstudy.rules.cox_rule import CoxRule
from simstudy.rules.outcome_weighted import OutcomeWeightedRule
from simstudy.rules.propensity import CLIP
from simstudy.rules.q_learning import QLearningRule
from simstudy.rules.rule import TreatmentRule
from simstudy.rules.trial import Trial
from simstudy.survival.encoding import place
from simstudy.survival.target import unpack
from simstudy.tables import cells
from simstudy.tables.options import check_count
from simstudy.tables.reading import Source

METHODS: dict[str, Callable[[], TreatmentRule]] = {
    "Auto": AutoRule,
    "Cox": CoxRule,
    "Q": QLearningRule,
    "L2Q": partial(QLearningRule, ridge=True),
    "ICO": partial(OutcomeWeightedRule, outcome="inverse_weighted"),
    "DRO": OutcomeWeightedRule,
}
POOR_OVERLAP = 0.05
_IMPLAUSIBLE_Z = 4  # of the number treated, against the given probabilities
_IMPLAUSIBLE_LOG_RATIO = 8  # of the likelihood of the other arm's probabilities to that of those given


@dataclass(frozen=True)
class RuleEvaluation:
    """What `evaluate_rule` found. Every value comes from rules and models that did not see the row.

    Attributes
    ----------
    tailoring_helps : bool
        Whether the learnt rule's gain over each arm has a lower 95% limit above 0.
    verdict : Verdict
        That answer with its evidence. As text, it is what the command prints first.
    rule : Recommender
        Takes the data's own columns and returns their labels. If tailoring does not help, it gives everyone one arm.
    recommendations : DataFrame
        For each row of the data.
    description, learnt_description : Description
        What is recommended, and the learnt rule, in words. They differ only if tailoring does not help.
    value : Estimate
        Of the learnt rule.
    everyone, gain : dict
        For each arm, the value of giving it to everyone, and the learnt rule's gain over that.
    notes : list of str
        What to know before trusting the result.
    """

    data: Dataset
    arms: list[str]
    tailoring_helps: bool
    verdict: Verdict
    rule: Recommender
    recommendations: pd.DataFrame
    description: Description
    learnt_description: Description
    value: Estimate
    everyone: dict[str, Estimate]
    gain: dict[str, Estimate]
    mean_propensity: float  # of `arms[1]`
    weights: dict[str, float]
    notes: list[str]


def evaluate_rule(
    data: Source,
    time: FollowUp,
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
    """Learn a rule, estimate its value E[g(min(T, horizon))] and judge it, as `simstudy rule` does.

    Parameters
    ----------
    data : path or DataFrame
    time : str, or (str, str)
        The column of follow-up times, or those of the start and end dates.
    event, treatment : str
        The columns that say whether follow-up ended in the event, and which of two arms the subject got.
    covariates : list of str
    propensity : float or str, optional
        The chance of the arm that sorts second, or a column of them. By default it is estimated.
    method : "Auto", "Cox", "Q", "L2Q", "ICO" or "DRO"
    scale : "identity" or "log"
        The function g.
    folds, seed : int
        For cross-fitting.
    **reading
        As in `compare_models`.

    Examples
    --------
    >>> from lifelines.datasets import load_gbsg2
    >>> found = evaluate_rule(load_gbsg2(), "time", "cens", "horTh", ["age", "pnodes"], method="Cox")
    >>> found.tailoring_helps, found.description.lines
    (False, ['Everyone: yes (686 rows)'])
    """
    check_choice("method", method, METHODS)
    check_choice("scale", scale, ("identity", "log"))
    check_count("folds", folds, 2, 100)
    check_count("seed", seed, 0, 2**32)
    roles = {"treatment": treatment} | ({"propensity": propensity} if isinstance(propensity, str) else {})
    dataset = load_dataset(data, time, event, covariates, roles, **reading)
    arms, a = two_arms(dataset.other["treatment"])
    _check_enough_data(dataset, a, folds)
    if scale == "log":
        dataset.refuse_events_at_zero("on the log scale")
    given = _given_propensity(dataset.other.get("propensity", propensity), a, arms)

    learner = _learner(method, horizon=min(dataset.horizon, dataset.y["time"].max()), scale=scale, random_state=seed)
    X = dataset.X.to_numpy()
    scores = learner.fit(X, dataset.y, a, given).decision_function(X)
    trial = Trial.sorted(X, *unpack(dataset.y), a, given)
    cross_fit = CrossFit(learner, trial, scale, folds, seed)
    trial_arms = arms[:: trial.orientation]
    learnt_choices = trial.orientation * scores[trial.order] > 0
    value, gains = cross_fit.rule(learnt_choices)
    everyone = dict(sorted(zip(trial_arms, cross_fit.everyone()), key=lambda item: arms.index(item[0])))
    gain = {arm: gains[trial_arms.index(arm)] for arm in arms}

    best = max(arms, key=lambda arm: everyone[arm].estimate)
    verdict = Verdict(gain, best, cross_fit.arm_difference(trial_arms.index(best)), scale)
    rule = Recommender(
        str(verdict),
        dataset.other["treatment"].name,
        _own_labels(data, dataset.other["treatment"], a),
        verdict.tailoring_helps,
        1 if best == arms[1] else 0,
        dataset.encoding,
        learner.contrast_,  # type: ignore[arg-type]
    )
    held_out = pd.Series(np.take(trial_arms, cross_fit.chooses_plus), dataset.X.index[trial.order])
    recommendations = replace(rule, arms=(arms[0], arms[1])).tabulate(
        pd.Series(scores, dataset.X.index).reindex(dataset.table.index)
    )
    learnt = describe(dataset.X.iloc[trial.order], learnt_choices, trial_arms)
    one_arm = Description([f"Everyone: {best} ({len(a)} rows)"], 1.0)
    chance = float(cross_fit.propensity.mean())
    notes = [
        *dataset.notes,
        *_treatment_overlap_notes(cross_fit.propensity, given is None),
        *overlap_notes(trial.design(None, "basis"), trial.y["time"], trial.y["event"], learner.horizon_),
        *(f"The rule's fit is flagged: {flag}." for flag in learner.flags_),
    ]
    return RuleEvaluation(
        data=dataset,
        arms=arms,
        tailoring_helps=verdict.tailoring_helps,
        verdict=verdict,
        rule=rule,
        recommendations=recommendations.assign(held_out_recommendation=held_out),
        description=learnt if verdict.tailoring_helps else one_arm,
        learnt_description=learnt,
        value=value,
        everyone=everyone,
        gain=gain,
        mean_propensity=chance if trial.orientation > 0 else 1 - chance,
        weights=cross_fit.weights.diagnostics(),
        notes=notes,
    )


def _learner(method: str, **settings: Any) -> TreatmentRule:
    rule = METHODS[method]()
    return rule.set_params(**{key: value for key, value in settings.items() if key in rule.get_params()})


def _check_enough_data(dataset: Dataset, a: np.ndarray, folds: int) -> None:
    if not dataset.X.shape[1]:
        raise InputError("A rule needs --covariates that vary.")
    fewest = min(np.count_nonzero(a > 0), np.count_nonzero(a < 0))
    if fewest < folds:
        name = dataset.other["treatment"].name
        raise InputError(f"An arm of '{name}' has only {fewest} complete rows, fewer than the {folds} folds.")
    if (dataset.y["event"] & (dataset.y["time"] < dataset.horizon)).sum() < folds:
        raise InputError(f"There are fewer events before the horizon than the {folds} folds.")


def _own_labels(data: Source, column: pd.Series, a: np.ndarray) -> tuple[Any, Any]:
    """The two arms as the data have them: text, numbers, or True and False."""
    first, second = (column[a == arm].iloc[0] for arm in (-1, 1))
    if column.dtype == object:
        return first, second
    given = data.get(column.name) if isinstance(data, pd.DataFrame) else None
    if given is not None and pd.api.types.is_bool_dtype(given):
        return False, True
    if given is not None and pd.api.types.infer_dtype(given.astype(object)) == "string":
        return f"{first:.12g}", f"{second:.12g}"
    return (int(first), int(second)) if first.is_integer() and second.is_integer() else (float(first), float(second))


def _given_propensity(given: pd.Series | float | None, a: np.ndarray, arms: list[str]) -> np.ndarray | None:
    """Each row's chance of the second arm. One given for the wrong arm would silently bias every value."""
    if given is None:
        return None
    p = cells.require_numbers(given) if isinstance(given, pd.Series) else np.full(len(a), given, float)
    impossible = ~((p > 0) & (p < 1))
    if impossible.any():
        where = f" in {place(given, impossible)}" if isinstance(given, pd.Series) else ""
        raise InputError(f"--propensity must lie strictly between 0 and 1, but is {p[impossible][0]:g}{where}.")
    second = a > 0
    z = (second.sum() - p.sum()) / np.sqrt(p @ (1 - p))
    log_ratio = -a @ np.log(p / (1 - p))
    if abs(z) > _IMPLAUSIBLE_Z or log_ratio > _IMPLAUSIBLE_LOG_RATIO:
        raise InputError(
            f"--propensity must be the chance of '{arms[1]}', but it does not fit the data: it averages "
            f"{p.mean():.2f}, and {second.mean():.0%} of rows got '{arms[1]}'. Is it the chance of '{arms[0]}'?"
        )
    return p


def _treatment_overlap_notes(propensity: np.ndarray, estimated: bool) -> list[str]:
    rarer = np.minimum(propensity, 1 - propensity)
    poor = np.count_nonzero(rarer < POOR_OVERLAP)
    if not poor:
        return []
    clipped = f" ({(rarer < CLIP).sum()} were clipped at {CLIP:.0%})" if estimated else ""
    return [
        f"Poor overlap: {poor} rows have under a {POOR_OVERLAP:.0%} chance of one arm{clipped}. "
        "The data say little about such subjects. Keep only those who could have had either arm."
    ]
