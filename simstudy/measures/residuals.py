"""Cox-Snell residuals: censored unit exponentials when the model is right."""

from typing import Any, NamedTuple

import numpy as np

from simstudy.survival.kaplan_meier import risk_table
from simstudy.survival.target import unpack


class CoxSnell(NamedTuple):
    """The points of a Cox-Snell plot, one for each distinct residual of an event."""

    residuals: np.ndarray
    hazard: np.ndarray  # their Nelson-Aalen cumulative hazard

    @property
    def misfit(self) -> float:
        """The root mean square distance from the 45° line, on the survival scale."""
        gap = np.exp(-self.hazard) - np.exp(-self.residuals)
        return float(np.sqrt(gap @ gap / len(gap)))


def cox_snell(model: Any, X: Any, y: np.ndarray) -> CoxSnell:
    """The residuals −ln S(T_i | x_i) of a fitted model, with their cumulative hazard.

    Parameters
    ----------
    model : estimator
    X : array or DataFrame
    y : structured array
        From `survival_target`.

    Examples
    --------
    >>> import simstudy
    >>> data = simstudy.load_scenario("weibull").sample(500)
    >>> X, y = data[["x1"]], simstudy.survival_target(data["time"], data["event"])
    >>> bool(cox_snell(simstudy.WeibullAFT().fit(X, y), X, y).misfit < 0.03)  # the model is right
    True
    """
    time, event = unpack(y)
    return residual_hazard(model.predict_cumulative_hazard(X, time), event)


def residual_hazard(residuals: np.ndarray, event: np.ndarray) -> CoxSnell:
    table = risk_table(residuals, event)
    (failed,) = (table.events > 0).nonzero()
    return CoxSnell(table.times[failed], (table.events / table.at_risk)[failed].cumsum())
