"""The Gaussian kernel exp(−‖x − x'‖² / h), in single precision as libsvm keeps it."""

from dataclasses import dataclass

import numpy as np

from simstudy.compiled import kernel
from simstudy.errors import InputError
from simstudy.sharing import shared

MAX_ROWS = 10_000
_BLOCK_ENTRIES = 2**22


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"The Gaussian kernel needs an n × n matrix and takes at most {MAX_ROWS:,} rows, not {rows:,}. "
            "Use the linear kernel or AutoRule."
        )


@shared
def training_kernel(Z: np.ndarray, bandwidth: float) -> tuple[np.ndarray, float]:
    """The kernel matrix, and h: `bandwidth` times the median squared distance between distinct points."""
    K = _squared_distances(Z, Z, np.zeros(Z.shape[1]), np.ones(Z.shape[1]), 1.0)
    # With an even count of pairs, the median of the full matrix's entries is that of one triangle.
    apart = K[1e-5 * Z.shape[1] < K]
    np.fill_diagonal(K, 0)
    middle = len(apart) // 2
    if middle:
        apart.partition(middle)
    h = bandwidth * (float(apart[middle] + apart[:middle].max()) / 2 if middle else 1.0)
    K *= -1 / h
    return np.exp(np.minimum(K, 0, out=K), out=K), h


@dataclass(frozen=True)
class KernelContrast:
    """intercept + Σ_i dual_i K(z_i, z), where z is a row standardised as the training `points` were."""

    points: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    width: float
    dual: np.ndarray
    intercept: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        size = max(1, _BLOCK_ENTRIES // len(self.points))
        blocks = [X] if len(X) <= size else np.split(X, range(size, len(X), size))
        kernels = (_cross_kernel(block, self.centre, self.spread, self.points, self.width) for block in blocks)
        weights = self.dual.astype(np.float32)
        return self.intercept + np.concatenate([_weighted_sum(weights, K) for K in kernels], dtype=float)


@shared
def _cross_kernel(X: np.ndarray, centre: np.ndarray, spread: np.ndarray, Z: np.ndarray, h: float) -> np.ndarray:
    """A row for each training point, and a column for each row of X."""
    K = _squared_distances(Z, X, centre, spread, -1 / h)
    return np.exp(K, out=K)


@kernel
def _weighted_sum(weights: np.ndarray, K: np.ndarray) -> np.ndarray:
    """weights @ K, which reads only the rows of the support vectors."""
    result = np.zeros(K.shape[1], np.float32)
    for i in range(len(weights)):
        weight = weights[i]
        if weight:
            for k in range(len(result)):
                result[k] += weight * K[i, k]
    return result


def _squared_distances(
    Z: np.ndarray, X: np.ndarray, centre: np.ndarray, spread: np.ndarray, factor: float
) -> np.ndarray:
    """factor × ‖z − b‖² for b = (x − centre) / spread, as the one product (−2z, 1, ‖z‖²)·(b, ‖b‖², 1)."""
    left = np.column_stack([-2 * Z, np.ones(len(Z)), np.vecdot(Z, Z)])
    return (factor * left).astype(np.float32) @ _with_squares(X, centre, 1 / spread).T


@kernel
def _with_squares(X: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """(b, ‖b‖², 1) for each row."""
    n, p = X.shape
    rows = np.empty((n, p + 2), np.float32)
    for i in range(n):
        square = 0.0
        for j in range(p):
            b = (X[i, j] - centre[j]) * scale[j]
            rows[i, j] = b
            square += b * b
        rows[i, p] = square
        rows[i, p + 1] = 1
    return rows
