"""Checking that users' code still gives what is stored, before the store is trusted.

The files that it read are compared first. Then one stored replicate of each cell is computed again, which catches
what no list of files can: a script that an R script reads, say, or an environment variable.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from simstudy.config.specs import MemberSpec, MethodSpec
from simstudy.engine.backends import Backend
from simstudy.engine.ledger import Ledger
from simstudy.engine.plan import Cell
from simstudy.engine.scheduler import Scheduler
from simstudy.engine.store import Store
from simstudy.engine.task import Outcome, Task
from simstudy.fits.table import FAILED, Fits
from simstudy.plugins.watching import file_digests

REPEATS = 5  # of a replicate that differs, to tell a change from a result that is never the same twice
_SEARCHED = 100  # replicates, for one that did not fail
_TOLERANCE = 1e-7

Change = tuple[MemberSpec, str]  # with the reason
TaskMaker = Callable[[Cell, tuple[MethodSpec, ...], Sequence[int]], Task]


def changed_files(members: Sequence[MemberSpec], ledger: Ledger, backend: Backend) -> Iterator[Change]:
    for member in {member.code_key: member for member in members}.values():
        stored = ledger.files(member.code_key)
        now = backend.submit(file_digests, list(stored)).result() if stored else {}
        changed = [Path(path).name for path in stored if now[path] != stored[path]]
        if changed:
            yield member, f"{', '.join(changed)} changed"


def changed_results(
    cells: Sequence[Cell], store: Store, ledger: Ledger, backend: Backend, make_task: TaskMaker
) -> list[Change]:
    expected: dict[tuple[str, str], Fits] = {}
    tasks = []
    for cell in cells:
        # Built-in methods cannot change unseen, but one of them can show that its samples have.
        methods = [method for method in cell.methods if method.code.is_users]
        methods += [m for m in cell.methods if not m.code.is_users][: cell.data.scenario.code.is_users]
        for method in methods:
            stored = store.read(ledger.data_key(cell.data), ledger.method_key(method), _SEARCHED)
            witness = stored.take(np.flatnonzero(stored.status != FAILED)[:1])
            if len(witness):
                expected[cell.data.key, method.key] = witness
                tasks.append(make_task(cell, (method,), witness.replicate.tolist()))

    changes: dict[str, Change] = {}
    for task, outcome in _outcomes(tasks, backend):
        scenario = task.data.scenario
        (method,) = task.methods
        for member in (scenario, method):
            unknown = outcome.files.get(member.code_key, {}).keys() - ledger.files(member.code_key).keys()
            if unknown:
                changes[member.code_key] = (member, f"it now reads {Path(min(unknown)).name}")
        stored = expected[task.data.key, method.key]
        if changes.keys() & {scenario.code_key, method.code_key} or not _differing(stored, outcome.fits[0]):
            continue
        repeats = [outcome.fits[0], *(again.fits[0] for _, again in _outcomes([task] * REPEATS, backend))]
        names = _differing(stored, repeats[0]).difference(*(_differing(repeats[0], again) for again in repeats))
        if names:
            samples_differ = any(kind == "sample" for kind, _ in names) and len(repeats[0].sample) > 0
            culprit = scenario if scenario.code.is_users and (samples_differ or not method.code.is_users) else method
            changes[culprit.code_key] = (culprit, f"replicate {task.replicates[0]} no longer gives what is stored")
    return list(changes.values())


def _outcomes(tasks: Sequence[Task], backend: Backend) -> list[tuple[Task, Outcome]]:
    found: list[tuple[Task, Outcome]] = []
    Scheduler(backend, lambda task, outcome: found.append((task, outcome))).run(tasks)
    return found


def _differing(first: Fits, second: Fits) -> set[tuple[str, str]]:
    """The results of one replicate that are not the same in both."""
    one, other = _results(first), _results(second)
    return {
        name
        for name in one.keys() | other.keys()
        if name not in one
        or name not in other
        or one[name].shape != other[name].shape
        or not np.allclose(one[name], other[name], rtol=_TOLERANCE, atol=0, equal_nan=True)
    }


def _results(fits: Fits) -> dict[tuple[str, str], np.ndarray]:
    return {
        **{("sample", name): value for name, value in fits.sample.items()},
        **{("value", name): value for name, value in fits.values.items() if not np.isnan(value).all()},
        **{("curve", name): points for name, curves in fits.curves.items() for points in curves.values()},
    }
