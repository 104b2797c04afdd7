"""How well survival models predict new subjects, judged on a user's data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import stdtrit

from simstudy.errors import InputError, check_choice
from simstudy.measures.residuals import CoxSnell, residual_hazard
from simstudy.measures.schemper import Losses
from simstudy.own_data.dataset import Dataset, FollowUp, load_dataset
from simstudy.own_data.folds import Shifts, balanced_folds, fitting_variance
from simstudy.own_data.follow_up import fit_censoring, overlap_notes
from simstudy.own_data.scoring import Predictions, Scorer, measures
from simstudy.rules.trial import canonical_order
from simstudy.survival.aft import LogNormalAFT, WeibullAFT
from simstudy.survival.cox import CoxPH
from simstudy.survival.model import SurvivalModel
from simstudy.survival.target import truncate, within
from simstudy.survival.threshold import ThresholdRegression
from simstudy.tables import cells
from simstudy.tables.options import check_count
from simstudy.tables.reading import Source

MODELS: dict[str, type[SurvivalModel]] = {
    "cox": CoxPH,
    "weibull": WeibullAFT,
    "lognormal": LogNormalAFT,
    "threshold": ThresholdRegression,
}
DEFAULT_FOLDS = 10
MAX_RESAMPLES = 100_000
MAX_CURVE_POINTS = 1_000_000_000  # rows × distinct times, for R²_SH of a model other than Cox
WEIGHT_FLOOR = 0.02


@dataclass(frozen=True)
class ModelComparison:
    """What `compare_models` found.

    Attributes
    ----------
    models : dict
        For each model: `r2`, `l2`, `r2_sh` and `r2_sph`, each with its `_interval`, and `notes`. A measure that
        is undefined is NaN.
    residuals : dict
        Each model's Cox-Snell curve.
    notes : list of str
        What to know about the data before trusting the result.
    """

    data: Dataset
    models: dict[str, dict[str, Any]]
    residuals: dict[str, CoxSnell]
    notes: list[str]


def compare_models(
    data: Source,
    time: FollowUp,
    event: str,
    covariates: Sequence[str] = (),
    models: Sequence[str] | None = None,
    predicted: str | None = None,
    folds: int = DEFAULT_FOLDS,
    bootstrap: int = 200,
    seed: int = 0,
    **reading: Any,
) -> ModelComparison:
    """Cross-validate survival models, or score a column of predictions, as `simstudy accuracy` does.

    Parameters
    ----------
    data : path or DataFrame
    time : str, or (str, str)
        The column of follow-up times, or those of the start and end dates.
    event : str
        The column that says whether follow-up ended in the event.
    covariates : list of str
    models : list of str, optional
        Of "cox", "weibull", "lognormal" and "threshold". The default is all four.
    predicted : str, optional
        A column of predicted times to score.
    folds : int
        0 scores the models on the rows that they were fitted to, which is optimistic.
    bootstrap : int
        Resamples for the intervals. 0 gives none.
    seed : int
        For folds and resamples.
    **reading
        `horizon`, `event_value`, `categorical`, `decimal`, `encoding`, `sheet`, `date_order` and `missing`,
        as the command's options.

    Examples
    --------
    >>> from lifelines.datasets import load_rossi
    >>> found = compare_models(load_rossi(), "week", "arrest", ["age", "prio"], models=["cox"])
    >>> round(found.models["cox"]["r2"], 2)
    0.04
    """
    if not covariates and (models or not predicted):
        raise InputError("Give --covariates to fit models, or --predicted to score a column of predictions.")
    names = list(models or MODELS) if covariates else []
    for name in names:
        check_choice("model", name, MODELS)
    check_count("bootstrap", bootstrap or 2, 2, MAX_RESAMPLES)
    check_count("seed", seed, 0, 2**32)
    dataset = load_dataset(data, time, event, covariates, {"predicted": predicted} if predicted else {}, **reading)
    check_count("folds", folds or 2, 2, len(dataset.y))
    judge = _Judge(dataset, folds, bootstrap, seed)

    results = {}
    residuals = {}
    refusals = []
    for name in names:
        try:
            if name != "cox":
                dataset.refuse_events_at_zero(f"in the {name} model")
            results[name], residuals[name] = judge.model(MODELS[name])
        except InputError as error:
            refusals.append(error)
            results[name] = _result(np.full(5, np.nan), np.full(5, np.nan), [f"Not fitted. {error}"])
    if predicted:
        results[f"{predicted} (column)" if predicted in names else predicted] = judge.column()
    elif not residuals:
        raise refusals[0]
    return ModelComparison(dataset, results, residuals, dataset.notes + judge.notes)


class _Judge:
    """The rows in a canonical order, with their folds and censoring weights."""

    def __init__(self, dataset: Dataset, folds: int, resamples: int, seed: int) -> None:
        given = [cells.require_numbers(column) for column in dataset.other.values()]
        known = np.column_stack([dataset.X.to_numpy(), *given])
        order = canonical_order(dataset.y["time"], dataset.y["event"], known)
        known = known[order]
        self.X = known[:, : dataset.X.shape[1]]
        self.given = known[:, -1]
        self.y = dataset.y[order]
        self.folds = folds
        self.fold = balanced_folds(folds or 1, seed, self.y["event"])
        self.resamples = resamples
        self.seed = seed

        time = self.y["time"].copy()
        self.horizon = dataset.horizon
        self.end = time.max() if self.horizon == np.inf else self.horizon
        self.time, observed = truncate(time, self.y["event"], self.horizon)
        self.event = self.y["event"] & within(time, self.horizon)
        censoring, basis = fit_censoring(known, self.time, observed)
        self.weights = observed / np.maximum(censoring.survival_before(basis, self.time), WEIGHT_FLOOR)
        self.losses = Losses(time, self.event, self.horizon, self.weights)
        self.notes = overlap_notes(known, time, self.event, self.horizon)

    def model(self, kind: type[SurvivalModel]) -> tuple[dict[str, Any], CoxSnell]:
        notes: list[str] = []
        predict = partial(self._predict, kind)
        if not self.folds:
            everyone = np.ones(len(self.y), bool)
            predictions = predict(everyone, everyone, notes)
            notes.append("These are in-sample values, which overstate the accuracy for new subjects.")
        else:
            predictions = Predictions(*np.empty((6, len(self.y))))
            for k in range(self.folds):
                held_out = self.fold == k
                predictions = predictions.replacing(held_out, predict(~held_out, held_out, notes))
        shifts = partial(self._shifts, predict, predictions) if self.folds else None
        curve = residual_hazard(predictions.residual, self.y["event"].copy())
        return self._scored(predictions, self.fold, shifts, notes), curve

    def column(self) -> dict[str, Any]:
        unknown = np.full(len(self.y), np.nan)
        predictions = Predictions(self.given, 0 * self.given, -self.given, unknown, unknown, unknown)
        notes = []
        if self.given.max() > self.horizon:
            notes.append("Some predictions exceed the horizon, at which times are cut. That lowers L².")
        return self._scored(predictions, 0 * self.fold, None, notes)

    def _predict(self, kind: type[SurvivalModel], train: np.ndarray, test: np.ndarray, notes: list[str]) -> Predictions:
        """Predictions for the test rows, and zeros for the others."""
        model = kind().fit(self.X[train], self.y[train])
        null = kind().fit(self.X[train, :0], self.y[train])
        notes += [f"Flagged: {flag}." for flag in model.flags_]
        X = self.X[test]
        anyone = np.empty((1, 0))
        predictions = Predictions(*np.zeros((6, len(test))))
        predictions.mean[test] = model.predict_mean(X, self.end)
        predictions.null_mean[test] = null.predict_mean(anyone, self.end)
        predictions.risk[test] = model.predict_risk(X, self.end)
        predictions.residual[test] = model.predict_cumulative_hazard(X, self.y["time"][test])
        if kind is CoxPH or len(self.y) * len(self.losses.times) <= MAX_CURVE_POINTS:
            counted = test & (self.weights > 0)
            predictions.loss[counted] = self.losses.under(model, self.X[counted], counted)
            predictions.null_loss[:] = self.losses.under_curve(null.predict_survival(anyone, self.losses.times)[0])
        else:
            notes.append(f"R²_SH is left out: rows × distinct times exceeds {MAX_CURVE_POINTS:,}.")
        return predictions

    def _shifts(
        self,
        predict: Callable[..., Predictions],
        predictions: Predictions,
        estimate: np.ndarray,
        j: int,
        k: int,
    ) -> tuple[np.ndarray, np.ndarray]:
        held_out = np.isin(self.fold, (j, k))
        without_both = predict(~held_out, held_out, [])

        def shift(fold: int) -> np.ndarray:
            changed = predictions.replacing(self.fold == fold, without_both)
            return Scorer(self.time, self.event, self.fold, changed)(self.weights) - estimate

        return shift(j), shift(k)

    def _scored(
        self, predictions: Predictions, fold: np.ndarray, shifts: Callable[..., Any] | None, notes: list[str]
    ) -> dict[str, Any]:
        score = Scorer(self.time, self.event, fold, predictions)
        estimate = score(self.weights)
        if np.isnan(estimate[-1]):
            notes.append("R²_SPH is undefined: no fold has a row that outlives an event. Use fewer folds.")
        if not self.resamples:
            return _result(estimate, np.nan * estimate, notes)

        # Exponential weights in place of counts leave no row out, so every resample gives every measure.
        rng = np.random.default_rng(self.seed)
        draws = [score(self.weights * rng.standard_exponential(len(fold))) for _ in range(self.resamples)]
        variance = np.var(draws, axis=0, ddof=1)
        if shifts is not None:
            pair_shifts: Shifts = partial(shifts, estimate)
            variance = variance + fitting_variance(self.folds, pair_shifts, variance)
        return _result(estimate, stdtrit(self._degrees_of_freedom(), 0.975) * np.sqrt(variance), notes)

    def _degrees_of_freedom(self) -> float:
        """Satterthwaite's, for a variance that rests on unequal weights and a limited number of resamples."""
        squares = self.weights**2
        rows = squares.sum() ** 2 / (squares @ squares)
        return 1 / (1 / rows + 1 / (self.resamples - 1))


def _result(estimate: np.ndarray, margin: np.ndarray, notes: list[str]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for name, (value, *limits) in measures(estimate, margin).items():
        result |= {name: value, f"{name}_interval": limits}
    return result | {"notes": list(dict.fromkeys(notes))}
