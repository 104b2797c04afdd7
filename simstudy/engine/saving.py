"""Saving results as they come, in few files."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from simstudy.engine.ledger import Ledger
from simstudy.engine.store import Store
from simstudy.engine.task import Outcome, Task
from simstudy.files import side_by_side
from simstudy.fits.table import Fits, concatenate

SAVE_SECONDS = 2.0


class Saver:
    """With `amends`, the results are those of failed fits that were tried again."""

    def __init__(self, store: Store, ledger: Ledger, advance: Callable[[int], None], amends: bool) -> None:
        self._store = store
        self._ledger = ledger
        self._advance = advance
        self._amends = amends
        self._unsaved: dict[tuple[str, str], list[Fits]] = defaultdict(list)
        self._touched: set[tuple[str, str]] = set()
        self._saved_at = time.monotonic()

    def keep(self, task: Task, outcome: Outcome) -> None:
        self._ledger.note(outcome.files)
        data = self._ledger.data_key(task.data)
        for method, fits in zip(task.methods, outcome.fits):
            self._unsaved[data, self._ledger.method_key(method)].append(fits)
        self._advance(task.size)

    def tick(self) -> None:
        if time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        self._ledger.save()  # first, so that no result is ever stored without its inputs
        side_by_side([partial(self._save, place) for place in self._unsaved])
        self._saved_at = time.monotonic()

    def _save(self, place: tuple[str, str]) -> None:
        blocks = self._unsaved.pop(place)
        if self._amends:
            self._store.amend(*place, concatenate(blocks))
            return
        for run in _consecutive(blocks):
            self._store.append(*place, concatenate(run))
        self._touched.add(place)

    def tidy(self) -> None:
        side_by_side([partial(self._store.compact, *place) for place in self._touched])
        self._touched.clear()


def _consecutive(blocks: list[Fits]) -> list[list[Fits]]:
    runs: list[list[Fits]] = []
    for block in sorted(blocks, key=lambda block: block.replicate[0]):
        if not runs or runs[-1][-1].replicate[-1] + 1 != block.replicate[0]:
            runs.append([])
        runs[-1].append(block)
    return runs
