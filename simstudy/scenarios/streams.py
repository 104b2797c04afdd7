"""Random streams that are named, so that each is the same wherever and whenever it is drawn."""

from typing import Any

import numpy as np

from simstudy.digests import seed_from


def stream(*names: Any) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(seed_from(*names)))
