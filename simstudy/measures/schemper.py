"""R²_SH, the explained variation of Schemper and Henderson (2000)."""

from typing import Any

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.survival.baseline import survival_grid
from simstudy.survival.cox import CoxPH
from simstudy.survival.horizon import choose_horizon
from simstudy.survival.interpolation import interpolate
from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import arms_of, unpack, within

_BLOCK_ENTRIES = 2**18


def schemper_henderson(model: Any, X: Any, y: np.ndarray, horizon: float | None = None) -> float:
    """R²_SH = 1 − Dx/D for a fitted model with `predict_survival(X, times)`.

    At an event time t, a row's loss is 1 − S(t) if T > t, S(t) after its event, and q(1 − S(t)) + (1 − q)S(t)
    after its censoring, with q = S(t)/S(T). Losses are averaged over rows, and over the event times up to
    the horizon with weights d(t)/Ĝ(t−). D uses the Kaplan-Meier curve, and Dx each row's own.

    Parameters
    ----------
    model : estimator
    X : array or DataFrame
    y : structured array
        From `survival_target`.
    horizon : float, optional
        By default, the last time to which a fifth of subjects would still be followed.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("weibull").sample(500)
    >>> X, y = data[["x1"]], simstudy.survival_target(data["time"], data["event"])
    >>> round(schemper_henderson(simstudy.CoxPH().fit(X, y), X, y), 2)
    0.14
    """
    time, event = unpack(y)
    if len(X) != len(y):
        raise InputError(f"X has {len(X)} rows, but the outcome has {len(y)}.")
    losses = Losses(time, event, choose_horizon(horizon, time, event, arms_of(y)))
    return float(1 - losses.under(model, X).sum() / losses.marginal.sum())


class Losses:
    """Each row's loss, summed over the event times with their weights. `marginal` is that under Kaplan-Meier.

    An event's weight is 1/Ĝ(t−), unless `weights` gives one for each row. Those stand in for the rows that are
    censored before the horizon, whose own losses then mean nothing, so curves are needed only at the event times.
    """

    def __init__(self, time: np.ndarray, event: np.ndarray, horizon: float, weights: np.ndarray | None = None) -> None:
        table = risk_table(time, event)
        needed = within(table.times, horizon)
        if weights is None:
            by_time = table.events / table.uncensored
        else:
            by_time = np.bincount(table.position, weights * event)
            needed &= table.events > 0
        self.times = table.times[needed]
        self._weights = by_time[needed]
        self._case = 2 * (needed.cumsum() - needed)[table.position] + event
        self.marginal = _losses(table.survival_steps[needed, None], self._weights)[self._case, 0]
        if not self.marginal.any():
            raise InputError("R²_SH is undefined: no row outlives an event before the horizon.")

    def under_curve(self, curve: np.ndarray) -> np.ndarray:
        """Every row's loss under one survival curve, given at `times`."""
        return _losses(_steps(curve[:, None]), self._weights)[self._case, 0]

    def under(self, model: Any, X: Any, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """The losses of the given rows, whose covariates are X."""
        case = self._case[rows]
        if isinstance(model, CoxPH):
            log_steps = model.log_baseline_steps(self.times)
            return interpolate(
                lambda eta: _losses(survival_grid(log_steps, eta), self._weights), model.predict_risk(X), case
            )
        # Other models' curves form no one-parameter family, so each row brings its own.
        losses, size = np.empty(len(case)), max(1, _BLOCK_ENTRIES // len(self.times))
        for block in (slice(start, start + size) for start in range(0, len(case), size)):
            curves = np.asarray(model.predict_survival(X[block], self.times)).T
            losses[block] = _losses(_steps(curves), self._weights)[case[block], np.arange(curves.shape[1])]
        return losses


def _steps(curves: np.ndarray) -> np.ndarray:
    """The chance of surviving each time, from curves with a row for each time."""
    before = np.vstack([np.ones(curves.shape[1]), curves[:-1]])
    return np.divide(curves, before, out=np.zeros(curves.shape), where=before > 0)


@kernel
def _losses(steps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each curve's weighted loss for a row censored (entry 2k) or failing (2k + 1) at the k-th time.

    `steps[k]` is the chance of surviving the k-th time. With sums over t ≥ T, the loss from T on is
    S(T) Σwq after an event, and S(T) Σwq + Σwq − 2 S(T) Σwq² after a censoring.
    """
    times, curves = steps.shape
    losses = np.zeros((2 * times + 2, curves))
    first, second = np.zeros(curves), np.zeros(curves)
    for k in range(times - 1, -1, -1):
        for j in range(curves):
            losses[2 * k, j], losses[2 * k + 1, j] = weights[k] + first[j], weights[k] + second[j]
            first[j] = steps[k, j] * (weights[k] + first[j])
            second[j] = steps[k, j] ** 2 * (weights[k] + second[j])
    survival, earlier = np.ones(curves), np.zeros(curves)
    for k in range(times):
        for j in range(curves):
            survival[j] *= steps[k, j]
            sum_q, sum_q2 = losses[2 * k, j], losses[2 * k + 1, j]
            losses[2 * k + 1, j] = earlier[j] + survival[j] * sum_q
            losses[2 * k, j] = earlier[j] + survival[j] * (sum_q - 2 * sum_q2) + sum_q
            earlier[j] += weights[k] * (1 - survival[j])
    for j in range(curves):
        losses[-2, j] = losses[-1, j] = earlier[j]
    return losses
