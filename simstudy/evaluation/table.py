"""The performance measures of one method, as a table."""

from typing import Any

import numpy as np
import pandas as pd

from simstudy.errors import InputError
from simstudy.evaluation.statistics import SUMMARISED, Series, compute


def performance(estimates: Any, se: Any, truth: float, alpha: float = 0.05, reference: Any = None) -> pd.DataFrame:
    """Bias, precision, coverage and power, each with its Monte Carlo standard error.

    Parameters
    ----------
    estimates : array
        One for each replicate. NaN marks a replicate that gave none.
    se : array or None
        Their standard errors.
    truth : float
        The value of the estimand.
    alpha : float
        The level of the two-sided test behind `reject`. Coverage is always that of 95% intervals.
    reference : array, optional
        Another method's estimates from the same samples, for `relative_precision`.

    Returns
    -------
    DataFrame
        `estimate` and `mcse` for `mean`, `median`, `bias`, `relative_bias`, `sd`, `mse`, `rmse`, `model_se`,
        `se_error` (in percent), `coverage`, `coverage_debiased`, `reject`, `mean_variance`, `median_variance` and
        `relative_precision` (in percent), as far as the arguments allow.

    Examples
    --------
    >>> performance([0.9, 1.1, 1.3], [0.1, 0.1, 0.1], truth=1).loc[["bias", "coverage"], "estimate"].round(2).tolist()
    [0.1, 0.67]
    """
    values = _column(estimates, "estimates")
    errors, others = (None if x is None else _column(x, name) for x, name in ((se, "se"), (reference, "reference")))
    if any(x is not None and len(x) != len(values) for x in (errors, others)):
        raise InputError("se and reference need one value for each estimate.")
    if errors is not None and (errors < 0).any():
        raise InputError("se has negative values.")
    series = Series(values, float(truth), errors, alpha=alpha, reference=others)
    found = {name: compute(name, series) for name in SUMMARISED}
    rows = {name: statistic[:2] for name, statistic in found.items() if statistic}
    return pd.DataFrame(rows.values(), pd.Index(list(rows), name="statistic"), ["estimate", "mcse"])


def _column(values: Any, name: str) -> np.ndarray:
    try:
        column = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers ({error}).") from None
    if column.ndim != 1 or not len(column):
        raise InputError(f"{name} needs one number for each replicate.")
    return column
