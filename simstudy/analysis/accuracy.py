"""R², L², R²_SH and R²_SPH on a user's data, with bootstrap intervals."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simstudy.analysis import columns
from simstudy.analysis.dataset import Dataset, check_count, load_dataset
from simstudy.errors import InputError, check_choice
from simstudy.measures.accuracy import prediction_accuracy
from simstudy.measures.residuals import CoxSnell, residual_hazard
from simstudy.measures.schemper import Losses
from simstudy.measures.stare import stare_perme_henderson
from simstudy.rules.trial import assign_folds, canonical_order
from simstudy.survival.aft import LogNormalAFT, WeibullAFT
from simstudy.survival.cox import CoxPH
from simstudy.survival.model import SurvivalModel
from simstudy.survival.threshold import ThresholdRegression

MODELS: dict[str, Callable[[], SurvivalModel]] = {
    "cox": CoxPH,
    "weibull": WeibullAFT,
    "lognormal": LogNormalAFT,
    "threshold": ThresholdRegression,
}
MEASURES = ("r2", "l2", "r2_sh", "r2_sph")
MAX_RESAMPLES = 100_000
MAX_CURVE_POINTS = 1_000_000_000  # rows × distinct times, for R²_SH of a model other than Cox


@dataclass(frozen=True)
class Comparison:
    """`models` maps each name to its measures, their `_interval`s and its `notes`. An undefined one is NaN."""

    data: Dataset
    models: dict[str, dict[str, Any]]
    residuals: dict[str, CoxSnell]


@dataclass
class _Predictions:
    """One value of each for every row."""

    mean: np.ndarray
    risk: np.ndarray
    loss: np.ndarray
    residual: np.ndarray
    notes: list[str]

    @classmethod
    def blank(cls, rows: int, *notes: str) -> "_Predictions":
        mean, risk, loss, residual = np.full((4, rows), np.nan)
        return cls(mean, risk, loss, residual, list(notes))


def compare_models(
    data: str | Path | pd.DataFrame,
    time: str,
    event: str,
    covariates: Sequence[str] = (),
    models: Sequence[str] | None = None,
    predicted: str | None = None,
    folds: int = 0,
    bootstrap: int = 200,
    seed: int = 0,
    **reading: Any,
) -> Comparison:
    """Fit and score survival models, or score a column of `predicted` times, as `simstudy accuracy` does.

    With `folds`, each row is predicted by models that never saw it. Intervals resample the rows with their
    predictions, so they describe the models as fitted. `reading` takes `horizon`, `event_value`,
    `categorical`, `decimal` and `encoding`.
    """
    if not covariates and (models or not predicted):
        raise InputError("Give --covariates to fit models, or --predicted to score a column of predictions.")
    names = list(models or MODELS) if covariates else []
    for name in names:
        check_choice("model", name, MODELS)
    check_count("bootstrap", bootstrap, 0, MAX_RESAMPLES)
    check_count("seed", seed, 0, 2**32)
    dataset = load_dataset(
        data, time, event, covariates, {"predicted": predicted} if predicted else {}, **reading
    )
    check_count("folds", folds or 2, 2, len(dataset.y))

    own = columns.numbers(dataset.other["predicted"]) if predicted else np.zeros(len(dataset.y))
    order = canonical_order(dataset.y["time"], dataset.y["event"], dataset.X.to_numpy(), own)
    X, y, own, horizon = dataset.X.to_numpy()[order], dataset.y[order], own[order], dataset.horizon
    losses, fold = Losses(y, horizon), assign_folds(len(y), folds, seed) if folds else None
    predictions = {name: _predict(MODELS[name], X, y, fold, horizon, losses) for name in names}
    if predicted:
        given = predictions[f"{predicted} (column)" if predicted in names else predicted] = (
            _Predictions.blank(len(y))
        )
        given.mean, given.risk = own, -own
        if own.max() > horizon:
            given.notes.append("Some predictions exceed the horizon, at which times are cut. That lowers L².")
    if all(np.isnan(p.mean).any() for p in predictions.values()):
        raise InputError(next(iter(predictions.values())).notes[-1])

    results = {name: _scored(p, y, horizon, losses, bootstrap, seed) for name, p in predictions.items()}
    plots = {
        name: residual_hazard(p.residual, y["event"].copy())
        for name, p in predictions.items()
        if not np.isnan(p.residual).any()
    }
    return Comparison(dataset, results, plots)


def _predict(
    make: Callable[[], SurvivalModel],
    X: np.ndarray,
    y: np.ndarray,
    fold: np.ndarray | None,
    horizon: float,
    losses: Losses,
) -> _Predictions:
    p = _Predictions.blank(len(y))
    everyone = np.ones(len(y), bool)
    for train, test in (
        [(everyone, everyone)] if fold is None else [(fold != k, fold == k) for k in np.unique(fold)]
    ):
        try:
            model = make().fit(X[train], y[train])
        except InputError as error:
            return _Predictions.blank(len(y), f"Not fitted. {error}")
        end = min(horizon, y["time"].max())
        p.mean[test], p.risk[test] = model.predict_mean(X[test], end), model.predict_risk(X[test], end)
        p.residual[test] = model.predict_cumulative_hazard(X[test], y["time"][test])
        p.notes += [f"Flagged: {flag}." for flag in model.flags_]
        if make is CoxPH or len(y) * len(losses.times) <= MAX_CURVE_POINTS:
            p.loss[test] = losses.under(model, X[test], test)
        else:
            p.notes.append(f"R²_SH is left out: rows × distinct times exceeds {MAX_CURVE_POINTS:,}.")
    return p


def _scored(
    p: _Predictions, y: np.ndarray, horizon: float, losses: Losses, resamples: int, seed: int
) -> dict[str, Any]:
    def measures(rows: np.ndarray) -> np.ndarray:
        values = np.full(4, np.nan)
        with suppress(InputError), np.errstate(all="ignore"):  # NaN marks a measure that is undefined
            values[2] = 1 - p.loss[rows].sum() / losses.marginal[rows].sum()
            values[3] = stare_perme_henderson(y[rows], p.risk[rows], horizon)
            values[:2] = prediction_accuracy(y[rows], p.mean[rows], horizon)[:2]
        return values

    rng, notes = np.random.default_rng(seed), list(dict.fromkeys(p.notes))
    estimates = measures(np.arange(len(y)))
    draws = np.reshape(
        [measures(np.sort(rng.integers(len(y), size=len(y)))) for _ in range(resamples)], (-1, 4)
    )
    if undefined := int(np.isnan(draws[:, ~np.isnan(estimates)]).any(axis=1).sum()):
        notes.append(f"{undefined} of {resamples} resamples had too few events to give every measure.")
    result: dict[str, Any] = {}
    for name, estimate, values in zip(MEASURES, estimates.tolist(), draws.T):
        values = values[~np.isnan(values)]
        low, high = np.quantile(values, [0.025, 0.975]).tolist() if len(values) else (np.nan, np.nan)
        # At the edge of its range, as L² often is, an estimate can lie beyond all its resamples.
        result |= {name: estimate, f"{name}_interval": [min(low, estimate), max(high, estimate)]}
    return result | {"notes": notes}
