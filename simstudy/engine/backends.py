"""Where tasks run: in this process and its workers, or on a Dask cluster."""

import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, Protocol

from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool

from simstudy.config.specs import MemberSpec
from simstudy.config.study import Study
from simstudy.engine.workers import Worker, dismiss_spare
from simstudy.errors import InputError

WORTH_WORKERS_SECONDS = 5.0  # of work that is left; a worker needs a second or two to start
_TASKS_A_WORKER = 2


class Backend(Protocol):
    deaths: tuple[type[BaseException], ...]  # what a future raises when its worker died

    @property
    def is_elsewhere(self) -> bool:
        """Whether tasks run in other processes, which leaves this one free."""

    def admit(self, members: Sequence[MemberSpec]) -> None:
        """Get ready to run these scenarios and methods. An early call gives the workers a head start."""

    def capacity(self, seconds_left: float) -> int:
        """How many tasks to keep in flight, given an estimate of the work that is left."""

    def submit(self, function: Callable[..., Any], argument: Any) -> Future: ...

    def close(self) -> None: ...


@contextmanager
def open_backend(study: Study) -> Iterator[Backend]:
    backend = Cluster(study.address) if study.address else Local(study.n_jobs, study.timeout is not None)
    if study.address or (study.n_jobs == 1 and study.timeout is None):
        dismiss_spare()
    try:
        yield backend
    finally:
        backend.close()


class Local:
    """Up to `jobs` workers start only when enough work is left, and this process works meanwhile.

    Users' code is kept out of this process if there are several cores, so that a crash ends only its fit.
    """

    def __init__(self, jobs: int | None, has_timeout: bool) -> None:
        self.deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)
        self._is_asked = jobs is not None or has_timeout
        self._jobs = jobs or cpu_count()
        self._works_here = not has_timeout
        self._workers: list[Worker] = []
        self._modules: set[str] = set()

    @property
    def is_elsewhere(self) -> bool:
        return not self._works_here or bool(self._ready())

    def admit(self, members: Sequence[MemberSpec]) -> None:
        self._modules |= {module for member in members for module in member.code.own_modules}
        if self._works_here and self._jobs == 1:
            return
        try:
            _pack(members)
        except InputError:
            if self._is_asked:
                raise
            self._jobs = 1
            return
        if any(member.code.is_users for member in members):
            self._works_here = False
        self.capacity(0)  # starts any worker that is needed

    def capacity(self, seconds_left: float) -> int:
        if not self._works_here or self._jobs > 1:
            wanted = self._jobs if seconds_left > WORTH_WORKERS_SECONDS else int(not self._works_here)
            self._workers += [Worker.with_modules(self._modules) for _ in range(len(self._workers), wanted)]
        return max(_TASKS_A_WORKER * len(self._ready()), 1)

    def _ready(self) -> list[Worker]:
        return [worker for worker in self._workers if worker.started.done()]

    def submit(self, function: Callable[..., Any], argument: Any) -> Future:
        self.capacity(0)
        if self._works_here and not self._ready():
            future: Future = Future()
            future.set_result(function(argument))
            return future
        worker = min(self._ready() or self._workers, key=lambda worker: worker.pending)
        try:
            return worker.submit(function, argument)
        except self.deaths:
            worker.close()
            self._workers[self._workers.index(worker)] = Worker.with_modules(self._modules)
            return self.submit(function, argument)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()


def _pack(members: Sequence[MemberSpec]) -> list[bytes]:
    """Done now, so that an object which cannot travel is refused before anything runs."""
    return [member.code.packed_objects for member in members]


class Cluster:
    """Dask's own futures. Results return to the driver, so workers need no shared disk."""

    is_elsewhere = True

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
            from distributed.comm import get_address_host_port
        except ImportError:
            raise InputError('backend=dask needs the cluster extra: pip install ".[cluster]" in a clone.') from None
        try:
            get_address_host_port(address)  # the client would hang on a malformed one
            self._client = Client(address, set_as_default=False, timeout=15)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self.deaths: tuple[type[BaseException], ...] = (KilledWorker,)
        self._workers = 1
        self._counted = -float("inf")

    def admit(self, members: Sequence[MemberSpec]) -> None:
        _pack(members)
        found = {
            "scheduler": self._client.run_on_scheduler(find_spec, "simstudy"),
            **self._client.run(find_spec, "simstudy"),
        }
        if None in found.values():
            raise InputError("simstudy must be installed on the Dask scheduler and on every worker, but is not.")

    def capacity(self, seconds_left: float) -> int:
        if time.monotonic() - self._counted > 2:
            self._workers = len(self._client.nthreads())
            self._counted = time.monotonic()
        return _TASKS_A_WORKER * max(self._workers, 1)

    def submit(self, function: Callable[..., Any], argument: Any) -> Future:
        # As bytes, the task is opened only where it runs, and Dask does not look inside it.
        return self._executor.submit(_call, pickle.dumps((function, argument)))

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


def _call(task: bytes) -> Any:
    function, argument = pickle.loads(task)
    return function(argument)
