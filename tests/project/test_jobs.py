import subprocess
import sys
import time
import weakref
from pathlib import Path

import numpy as np
import psutil
import pytest

import chores
from pairloom.errors import InputError
from pairloom.layout import umap_layout
from pairloom.layout.lean_import import import_umap_lean
from pairloom.project import jobs
from pairloom.project.cache import ArrayCache
from pairloom.project.worker import NICENESS


def ended(job):
    assert job.wait(300)
    return job


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def linger():
    started = []

    def start():
        started.append(job := jobs.submit(chores.linger))
        until(lambda: job.share == 0.5)
        return job

    yield start
    for job in started:
        job.cancel()


def test_the_result_comes_back():
    job = ended(jobs.submit(chores.echo, np.arange(10**6)))
    assert (job.state, job.share, job.result.sum()) == ("done", 1, 499_999_500_000)
    job.cancel()
    assert job.state == "done"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (InputError("Choose a column."), "Choose a column."),
        (MemoryError(), "There is not enough memory for this."),
        (KeyError(3), "Something went wrong (KeyError: 3)."),
    ],
)
def test_a_failure_is_put_in_words(error, message):
    job = ended(jobs.submit(chores.fail, error))
    assert (job.state, job.message) == ("failed", message)


def test_a_worker_gives_way_to_the_server_and_leaves_standard_input_free():
    priority, typed = ended(jobs.submit(chores.look_around)).result
    if sys.platform == "win32":
        assert priority == psutil.BELOW_NORMAL_PRIORITY_CLASS
    else:
        assert priority == min(psutil.Process().nice() + NICENESS, 19)
    assert typed == ""


def test_work_that_cannot_be_sent_fails_and_frees_its_place():
    for _ in range(jobs.WORKERS + 1):
        assert ended(jobs.submit(lambda progress: 1)).state == "failed"
    assert ended(jobs.submit(chores.echo, 1)).result == 1


def test_a_long_job_blocks_no_other_and_cancel_ends_its_process(linger):
    long = linger()
    pid = int(long.message)
    assert ended(jobs.submit(chores.echo, 1)).result == 1
    assert long.state == "running"
    long.cancel()
    assert long.state == "cancelled"
    until(lambda: gone(pid))


def test_jobs_past_the_limit_wait_their_turn(linger):
    running = [linger() for _ in range(jobs.WORKERS)]
    waiting = jobs.submit(chores.echo, 1)
    until(lambda: waiting.message.startswith("Waiting"))
    running[0].cancel()
    assert ended(waiting).result == 1


def test_a_waiting_job_that_nobody_holds_lets_go_of_its_data(linger):
    for _ in range(jobs.WORKERS):
        linger()
    data = np.zeros(10)
    jobs.submit(chores.echo, data)
    held = weakref.ref(data)
    del data
    until(lambda: held() is None)


def test_a_killed_worker_is_replaced_once(tmp_path):
    assert ended(jobs.submit(chores.die, unless=tmp_path / "mark")).result == "second try"
    job = ended(jobs.submit(chores.die))
    assert (job.state, job.message) == ("failed", jobs.KILLED)


def test_a_worker_dies_with_a_killed_server_and_never_runs_its_script(tmp_path):
    script = tmp_path / "page.py"
    script.write_text(
        f"import sys, time; sys.path.append({str(Path(chores.__file__).parent)!r})\n"
        "import chores; from pairloom.project import jobs\n"
        "job = jobs.submit(chores.linger)\n"
        "while not job.share: time.sleep(0.01)\n"
        "print(job.message, flush=True); time.sleep(120)"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as server:
        pid = int(server.stdout.readline())
        server.kill()
    until(lambda: gone(pid))


def test_a_map_is_computed_once_and_then_read_from_the_cache(tmp_path):
    X = np.random.default_rng(0).random((60, 4), np.float32)
    request = (X, lambda: X[:, :2].copy(), 0, ArrayCache(tmp_path), "key")
    job = jobs.start_layout(*request)
    assert jobs.start_layout(*request) is job
    import_umap_lean()
    np.testing.assert_allclose(ended(job).result, umap_layout(X, X[:, :2].copy()))
    again = jobs.start_layout(*request)
    assert again is not job and again.state == "done"
    np.testing.assert_array_equal(again.result, job.result)
