"""The flexible baseline of `AutoRule`'s models: a piecewise linear function s of log time."""

import numpy as np

_KNOT_QUANTILES = (0.25, 0.5, 0.75)
_LEAST_SPREAD = 0.1
_EARLIEST_POSITION = -5  # in standard deviations of the log event times
_GRID_CELLS = 50


class Clock:
    """The columns of s: standardised log time, and a hinge at each quartile of the event times."""

    def __init__(self, time: np.ndarray, event: np.ndarray) -> None:
        self.earliest = time[time > 0].min() / 2
        log_times = np.log(np.maximum(time[event], self.earliest))
        self.centre = log_times.mean()
        self.spread = max(log_times.std(), _LEAST_SPREAD)
        knots = np.unique(np.quantile(log_times, _KNOT_QUANTILES, method="lower"))
        inside = (knots > log_times.min()) & (knots < log_times.max())
        self.knots = (knots[inside] - self.centre) / self.spread

    def position(self, time: np.ndarray) -> np.ndarray:
        return (np.log(np.maximum(time, self.earliest)) - self.centre) / self.spread

    def columns(self, u: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns at these positions, and their derivatives."""
        beyond = u[:, None] - self.knots
        return np.column_stack([u, np.maximum(beyond, 0)]), np.column_stack([np.ones(len(u)), beyond > 1e-9])

    def grid(self, horizon: float, scale: str) -> tuple[np.ndarray, np.ndarray]:
        """Midpoints and widths for E g(min(T, τ)) = g(τ) − ∫ F dg."""
        edges = np.linspace(_EARLIEST_POSITION, self.position(np.array(horizon)), _GRID_CELLS + 1)
        log_time = self.centre + self.spread * edges
        return (edges[1:] + edges[:-1]) / 2, np.diff(log_time if scale == "log" else np.exp(log_time))
