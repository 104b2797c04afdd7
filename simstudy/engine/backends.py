"""Where tasks run: in this process, in joblib's worker processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Protocol

from simstudy.config.study import Study
from simstudy.engine.task import Outcome, Task, run_task, thread_controller
from simstudy.errors import InputError


class Backend(Protocol):
    deaths: tuple[type[BaseException], ...]  # what a future raises when its worker died

    def capacity(self) -> int:
        """How many tasks to keep in flight."""

    def start(self) -> None:
        """Begin loading, since work is coming."""

    def submit(self, task: Task) -> "Future[Outcome]": ...

    def close(self) -> None: ...


@contextmanager
def open_backend(study: Study) -> Iterator[Backend]:
    from joblib import cpu_count

    jobs = study.n_jobs or cpu_count()
    backend = Cluster(study.address) if study.address else Processes(jobs) if jobs > 1 else InProcess()
    try:
        yield backend
    finally:
        backend.close()


class InProcess:
    deaths: tuple[type[BaseException], ...] = ()

    def capacity(self) -> int:
        return 1

    def start(self) -> None:
        pass

    def submit(self, task: Task) -> "Future[Outcome]":
        future: Future[Outcome] = Future()
        future.set_result(run_task(task))
        return future

    def close(self) -> None:
        pass


class Processes:
    """joblib's process pool, started on the first task and again after a worker dies."""

    def __init__(self, jobs: int) -> None:
        from joblib.externals.loky import BrokenProcessPool

        self.jobs = jobs
        self.deaths: tuple[type[BaseException], ...] = (BrokenProcessPool,)
        self._pool: Any = None

    def capacity(self) -> int:
        return 2 * self.jobs

    def start(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        if self._pool is None:
            one_thread = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
            self._pool = ProcessPoolExecutor(
                self.jobs, initializer=_start, initargs=(os.getpid(),), env=one_thread
            )
            self._pool.submit(int)  # the pool spawns its workers on the first call

    def submit(self, task: Task) -> "Future[Outcome]":
        self.start()
        try:
            return self._pool.submit(run_task, task)
        except self.deaths:
            self.close()
            return self.submit(task)

    def close(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
            self._pool = None


def _start(driver: int) -> None:
    """Leave Ctrl-C to the driver, and exit if the driver is killed."""

    def watch() -> None:
        while os.getppid() == driver or os.name == "nt":
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    thread_controller()


class Cluster:
    """Dask's own futures. Results return to the driver, so workers need no shared disk."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
            from distributed.comm import get_address_host_port
        except ImportError:
            raise InputError(
                'backend=dask needs the cluster extra: pip install ".[cluster]" in a clone.'
            ) from None
        try:
            get_address_host_port(address)  # the client would hang on a malformed one
            self._client = Client(address, set_as_default=False, timeout=15)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)
        self.deaths: tuple[type[BaseException], ...] = (KilledWorker,)
        self._workers, self._counted = 1, -float("inf")

    def capacity(self) -> int:
        if time.monotonic() - self._counted > 2:
            self._workers, self._counted = len(self._client.nthreads()), time.monotonic()
        return 2 * max(self._workers, 1)

    def start(self) -> None:
        pass

    def submit(self, task: Task) -> "Future[Outcome]":
        return self._executor.submit(run_task, task)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()
