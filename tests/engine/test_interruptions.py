"""Real processes, killed in every way."""

import os
import signal
import time
from pathlib import Path

import psutil
import pytest
from pandas.testing import assert_frame_equal
from studies import compute, start, write_study

import simstudy

pytestmark = pytest.mark.usefixtures("here")

# Slow while the file `slow` exists, so that a test can act in the middle of a run and then let it finish.
SLOW = """
    import os, pathlib, time
    def mean(sample):
        if os.path.exists(SLOW):
            pathlib.Path(f'{SLOW}-{os.getpid()}').touch()
            time.sleep(0.2)
        return {'mean': sample.time.mean(), 'draw': sample.rng.random()}
"""


def slow_study():
    Path("slow").touch()
    return write_study(SLOW.replace("time\n", f"time\n    SLOW = {str(Path('slow').resolve())!r}\n", 1), replicates=500)


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return found


def busy_worker():
    return int(wait_for(lambda: list(Path().glob("slow-*")))[0].name[5:])


def assert_as_unbroken(study):
    expected = compute(study, out="unbroken")[0].replicates
    assert_frame_equal(simstudy.load_results("results/study").replicates, expected, check_exact=True)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_driver_leaves_no_worker_and_resumes(sign):
    study = slow_study()
    restore = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    driver = start("run", study, "n_jobs=2", start_new_session=True, **restore)
    wait_for(lambda: list(Path().glob("results/study/replicates/*/*/*.parquet")))
    workers = psutil.Process(driver.pid).children(recursive=True)
    (os.killpg if sign == signal.SIGINT else os.kill)(driver.pid, sign)
    error = driver.communicate(timeout=60)[1]
    assert len(workers) >= 2 and wait_for(lambda: all(map(gone, workers)))
    if sign == signal.SIGINT:
        assert driver.returncode == 130 and "resumes" in error and "Traceback" not in error
    with pytest.warns(UserWarning, match="unfinished"):
        simstudy.load_results("results/study")
    Path("slow").unlink()
    assert 0 < compute(study)[1] < 500
    assert_as_unbroken(study)


def test_a_killed_worker_costs_nothing_and_a_second_run_waits():
    study = slow_study()
    first = start("run", study, "n_jobs=2")
    worker = busy_worker()
    second = start("run", study)
    assert "Another run" in second.stderr.readline()
    os.kill(worker, signal.SIGKILL)
    Path("slow").unlink()
    assert [run.communicate(timeout=90) and run.returncode for run in (first, second)] == [0, 0]
    assert_as_unbroken(study)


def test_a_method_that_crashes_its_worker_is_a_recorded_failure():
    source = """
        import os
        def mean(sample):
            return {'mean': 1}
        def crash(sample):
            return os._exit(1) if sample.replicate == 0 else {'mean': 2}
    """
    results = compute(write_study(source, ["crash", "mean"], replicates=3), n_jobs=2)[0]
    assert results.summary()["failed"].tolist() == [1, 0] and "worker died" in results.problems()["reason"][0]


def test_a_full_disk_stops_the_run_cleanly(cli, monkeypatch):
    def full(table, path, **options):
        Path(path).write_bytes(b"PAR1")
        raise OSError(28, "No space left on device")

    compute(study := write_study(), replicates=3)
    with monkeypatch.context() as patch:
        patch.setattr("pyarrow.parquet.write_table", full)
        result = cli("run", study)
    assert result.status == 1 and "No space left" in result.err and not list(Path().rglob("*.tmp"))
    assert compute(study)[1] == 3
    assert_as_unbroken(study)


def test_a_dask_cluster_gives_the_same_results_without_the_files_though_a_worker_dies():
    from concurrent.futures import ThreadPoolExecutor

    from distributed import LocalCluster

    study, loopback = slow_study(), {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    source = Path("plugin.py").read_text()
    workers = {"n_workers": 2, "threads_per_worker": 1, "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**loopback, **workers) as cluster, ThreadPoolExecutor() as threads:
        run = threads.submit(compute, study, backend="dask", address=cluster.scheduler_address)
        wait_for(Path("results/study/run.json").exists)
        Path("plugin.py").unlink()  # before any worker has had time to import simstudy, let alone this
        os.kill(busy_worker(), signal.SIGKILL)
        Path("slow").unlink()
        assert run.result(timeout=90)[1] == 500
    Path("plugin.py").write_text(source)
    assert_as_unbroken(study)
