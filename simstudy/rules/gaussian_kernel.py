"""The Gaussian kernel exp(−‖x − x'‖² / h), in single precision as libsvm keeps it."""

from dataclasses import dataclass

import numpy as np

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
    K = _squared_distances(Z, Z, 1.0)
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
        return self.intercept + np.concatenate([K @ weights for K in kernels], dtype=float)


@shared
def _cross_kernel(X: np.ndarray, centre: np.ndarray, spread: np.ndarray, Z: np.ndarray, h: float) -> np.ndarray:
    K = _squared_distances((X - centre) / spread, Z, -1 / h)
    return np.exp(K, out=K)


def _squared_distances(A: np.ndarray, B: np.ndarray, factor: float) -> np.ndarray:
    """factor × ‖a − b‖², as the one product (a, ‖a‖², 1)·(−2b, 1, ‖b‖²)."""
    left, right = np.ones((len(A), A.shape[1] + 2), np.float32), np.ones((len(B), B.shape[1] + 2))
    left[:, :-2], left[:, -2] = A, np.einsum("ij,ij->i", A, A)
    right[:, :-2], right[:, -1] = -2 * B, np.einsum("ij,ij->i", B, B)
    return left @ (factor * right).astype(np.float32).T
