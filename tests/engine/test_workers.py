import os

import pytest
from studies import compute, write_study

import simstudy
from simstudy.engine.backends import WORTH_WORKERS_SECONDS, Local
from simstudy.engine.scheduler import in_order
from simstudy.errors import InputError, RunError


def test_a_short_job_stays_in_this_process_however_many_workers_are_allowed():
    backend = Local(jobs=4, has_timeout=False)
    assert backend.capacity(WORTH_WORKERS_SECONDS / 2) == 1
    assert list(in_order(backend, lambda _: os.getpid(), range(3))) == [os.getpid()] * 3
    assert not backend.is_elsewhere


def test_work_in_a_worker_comes_back_in_order_and_a_death_is_named():
    backend = Local(jobs=1, has_timeout=True)
    try:
        assert list(in_order(backend, abs, range(0, -20, -1))) == list(range(20))
        with pytest.raises(RunError, match="worker died"):
            list(in_order(backend, os._exit, [1]))
    finally:
        backend.close()


def test_a_fault_that_a_worker_finds_in_the_plan_is_named_and_nothing_is_written(here):
    study = write_study("def mean(sample, cut=1):\n    return {'mean': 1}", ["mean"])
    with pytest.raises(InputError, match="must be positive"):
        simstudy.run(study, n_jobs=2, **{"scenario.survival.shape": -1})
    assert not (here / "results").exists()


def test_compiling_does_not_count_against_the_timeout(here):
    source = """
        import time
        import numba
        from numba.extending import overload

        def slow():
            pass

        @overload(slow)
        def slow_to_compile():
            time.sleep(1.5)
            return lambda: 7.0

        compiled = numba.njit(lambda: slow())

        def mean(sample):
            return {'mean': compiled()}
    """
    summary = compute(write_study(source, replicates=1), timeout=1)[0].summary()
    assert summary["mean"].tolist() == [7]
