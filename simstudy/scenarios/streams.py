"""Random streams that are named, so that each is the same wherever and whenever it is drawn.

Each is numpy's `default_rng(seed_from(*names))`. That spends longer on scrambling its seed than a small trial takes
to draw, so a whole block's seeds are scrambled at once, by the rule of numpy's `SeedSequence`.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence

from simstudy.compiled import kernel, step
from simstudy.digests import seed_from

_SEED_BYTES = 16
_POOL = 4  # words of 32 bits
_WORD = 2**32 - 1
_POOL_KEYS = (0x43B0D7E5, 0x931E8875)  # the first key, and the factor from one to the next
_STATE_KEYS = (0x8B51F9DD, 0x58F38DED)
_MIXING = (0xCA01F9DD, 0x4973F715)


def streams(names: Sequence[tuple[Any, ...]]) -> list[np.random.Generator]:
    seeds = [seed_from(*own) for own in names]
    words = np.frombuffer(b"".join(seed.to_bytes(_SEED_BYTES, "little") for seed in seeds), "<u4")
    states = _scrambled(words.reshape(len(seeds), _POOL)).view(np.uint64)
    return [np.random.Generator(np.random.PCG64(_Seed(*pair))) for pair in zip(seeds, states)]  # type: ignore[arg-type]


class _Seed(ISpawnableSeedSequence):
    """A `SeedSequence` that already knows the state which PCG64 asks for."""

    def __init__(self, entropy: int, state: np.ndarray) -> None:
        self.entropy = entropy
        self._state = state

    @cached_property
    def _sequence(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self.entropy)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        is_known = n_words == len(self._state) and dtype is np.uint64
        return self._state if is_known else self._sequence.generate_state(n_words, dtype)

    def spawn(self, n_children: int) -> Any:
        return self._sequence.spawn(n_children)


@kernel
def _scrambled(seeds: np.ndarray) -> np.ndarray:
    """Each seed's words are hashed into a pool, each is mixed into the others, and the state is hashed from those."""
    states = np.empty((len(seeds), 2 * _POOL), np.uint32)
    pool = np.empty(_POOL, np.int64)
    for row in range(len(seeds)):
        key, factor = _POOL_KEYS
        for j in range(_POOL):
            pool[j], key = _hashed(np.int64(seeds[row, j]), key, factor)
        for source in range(_POOL):
            for j in range(_POOL):
                if j != source:
                    word, key = _hashed(pool[source], key, factor)
                    pool[j] = _folded(_MIXING[0] * pool[j] - _MIXING[1] * word)
        key, factor = _STATE_KEYS
        for j in range(2 * _POOL):
            states[row, j], key = _hashed(pool[j % _POOL], key, factor)
    return states


@step
def _hashed(word: int, key: int, factor: int) -> tuple[int, int]:
    """With the next key."""
    next_key = key * factor & _WORD
    return _folded((word ^ key) * next_key), next_key


@step
def _folded(product: int) -> int:
    word = product & _WORD
    return word ^ (word >> 16)
