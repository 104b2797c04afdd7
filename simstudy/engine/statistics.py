"""Performance measures with their Monte Carlo standard errors."""

from collections.abc import Sequence

import numpy as np

Z_95 = 1.959963984540054


def mean_and_error(x: np.ndarray) -> tuple[float, float, float]:
    """The mean, standard deviation and Monte Carlo standard error of the values that are not NaN."""
    x = x[~np.isnan(x)]
    sd = float(x.std(ddof=1)) if len(x) > 1 else np.nan
    return float(x.mean()) if len(x) else np.nan, sd, sd / max(len(x), 1) ** 0.5


def covered(values: dict[str, np.ndarray], measure: str, truth: float) -> np.ndarray | None:
    """Whether each replicate's interval holds the truth: NAME_lower to NAME_upper, or NAME ± 1.96 NAME_se."""
    if f"{measure}_lower" in values and f"{measure}_upper" in values:
        lower, upper = values[f"{measure}_lower"], values[f"{measure}_upper"]
    elif f"{measure}_se" in values:
        lower, upper = (values[measure] + sign * Z_95 * values[f"{measure}_se"] for sign in (-1, 1))
    else:
        return None
    return np.where(np.isnan(lower + upper), np.nan, (lower <= truth) & (truth <= upper))


def against_truth(values: dict[str, np.ndarray], measure: str, truth: float) -> dict[str, float]:
    """Bias, RMSE and coverage. The Monte Carlo standard error of the bias is that of the mean."""
    errors = values[measure] - truth
    mse, _, mse_error = mean_and_error(errors**2)
    row = {"truth": truth, "bias": mean_and_error(errors)[0], "rmse": mse**0.5}
    row["rmse_mcse"] = mse_error / (2 * mse**0.5) if mse else 0.0
    if (hits := covered(values, measure, truth)) is not None:
        row["coverage"], _, row["coverage_mcse"] = mean_and_error(hits)
    return row


def choose_primary(declared: str | None, measures: Sequence[str]) -> str:
    """The declared measure if any method returns it; otherwise regret, R² or the first."""
    return next(
        (name for name in (declared or "", "regret", "r2", *measures) if name in measures),
        declared or "value",
    )
