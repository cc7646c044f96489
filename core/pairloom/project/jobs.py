"""Long work in worker processes, so that no page waits for it and no crash reaches the server."""

import logging
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache as once
from pathlib import Path
from typing import Any, Literal

import numpy as np

from pairloom.layout import compile_umap, learned_layout, umap_layout
from pairloom.layout.lean_import import import_umap_lean
from pairloom.numeric.progress import Progress
from pairloom.project.cache import ArrayCache

State = Literal["running", "done", "failed", "cancelled"]
WORKERS = 3
"""Processes for maps, and as many again for other work. Further jobs wait their turn."""
KILLED = "The work was stopped twice from outside. The computer may be short of memory."

log = logging.getLogger(__name__)


class Job:
    """Work under way. `message` says what it is doing or, once it has failed, why."""

    def __init__(self) -> None:
        self.state: State = "running"
        self.share = 0.0
        self.message = "Starting"
        self.result: Any = None
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._worker: _Worker | None = None

    def cancel(self) -> None:
        """Stop at once, whatever the work is in the middle of."""
        self._end("cancelled", "Cancelled")
        with self._lock:
            if self._worker:
                self._worker.process.kill()

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the job has ended; False if `timeout` seconds pass first."""
        return self._ended.wait(timeout)

    def _report(self, share: float, message: str) -> None:
        with self._lock:
            if self.state == "running":
                self.share, self.message = min(max(float(share), 0.0), 1.0), message

    def _assign(self, worker: "_Worker | None") -> bool:
        """Name the process that `cancel` must kill. False if the job has already ended."""
        with self._lock:
            self._worker = worker
            return self.state == "running"

    def _end(self, state: State, message: str, result: Any = None) -> None:
        with self._lock:
            if self.state == "running":
                self.share = 1.0 if state == "done" else self.share
                self.result, self.message, self.state = result, message, state
        self._ended.set()


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("worker.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            # Waiting OpenMP threads would otherwise spin on cores that the server needs.
            env={"OMP_WAIT_POLICY": "PASSIVE", **os.environ}
            | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )

    def call(self, call: tuple, progress: Progress) -> tuple[State, Any]:
        calls, replies = self.process.stdin, self.process.stdout
        assert calls and replies
        # Wrapped twice, so that the worker's listening thread imports nothing.
        pickle.dump(pickle.dumps(call, pickle.HIGHEST_PROTOCOL), calls, pickle.HIGHEST_PROTOCOL)
        calls.flush()
        while (reply := pickle.load(replies))[0] == "progress":
            progress(*reply[1:])
        return reply

    def stop(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class _Pool:
    """At most `WORKERS` processes, of which one stays on between jobs with its imports done."""

    def __init__(self) -> None:
        self._slots = threading.Semaphore(WORKERS)
        self._lock = threading.Lock()
        self._idle: _Worker | None = None

    def start(
        self, call: tuple, after: Job | None = None, keep: Callable[[Any], None] | None = None
    ) -> Job:
        job = Job()
        work = (weakref.ref(job), call, after, keep)
        threading.Thread(target=self._run, args=work, daemon=True).start()
        return job

    def _run(
        self,
        wanted: Callable[[], Job | None],
        call: tuple,
        after: Job | None,
        keep: Callable[[Any], None] | None,
    ) -> None:
        while after and not after.wait(0.2):
            if not _still_waiting(wanted(), after.message):
                return
        while not self._slots.acquire(timeout=0.2):
            if not _still_waiting(wanted(), "Waiting for other work to finish"):
                return
        try:
            if job := wanted():
                self._finish(job, call, keep)
        finally:
            self._slots.release()

    def _finish(self, job: Job, call: tuple, keep: Callable[[Any], None] | None) -> None:
        try:
            state, value = self._try(job, call) or self._try(job, call) or ("failed", KILLED)
            if state != "done":
                job._end(state, value)
                return
            if keep:
                keep(value)
            job._end("done", "Done", value)
        except Exception as error:
            log.exception("A job could not be run")
            job._end("failed", f"The work could not be started ({error}).")

    def _try(self, job: Job, call: tuple) -> tuple[State, Any] | None:
        """The outcome of the call, or None if the worker died."""
        if job.state != "running":
            return None
        worker, outcome = self._take(), None
        try:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                outcome = worker.call(call, job._report) if job._assign(worker) else None
        finally:
            healthy = job._assign(None) and outcome is not None
            with self._lock:
                kept = healthy and self._idle is None
                if kept:
                    self._idle = worker
            if not kept:
                worker.stop()
        return outcome

    def _take(self) -> _Worker:
        with self._lock:
            worker, self._idle = self._idle, None
        if worker and worker.process.poll() is None:
            return worker
        if worker:
            worker.stop()
        return _Worker()


def _still_waiting(job: Job | None, message: str) -> bool:
    """A queued job that nobody holds any more, as when its project was closed, is dropped."""
    if job:
        job._report(0, message)
    return job is not None and job.state == "running"


_maps, _other_work = _Pool(), _Pool()
_layouts: weakref.WeakValueDictionary[tuple[Path, str], Job] = weakref.WeakValueDictionary()
_layouts_lock = threading.RLock()


def submit(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Job:
    """Run ``function(*args, **kwargs, progress=...)``, which must be importable, in a worker."""
    return _other_work.start((function, args, kwargs))


def warm_up() -> Job:
    """Have a worker load UMAP, which the first time means compiling it. Later calls do nothing."""
    with _layouts_lock:
        return _warming()


@once
def _warming() -> Job:
    return _maps.start(_drawing(compile_umap))


def _drawing(*call: Any) -> tuple:
    return _draw, call, {}


def _draw(function: Callable[..., Any], *args: Any, progress: Progress) -> Any:
    import_umap_lean()
    return function(*args, progress)


def start_redrawing(points: np.ndarray, seed: int) -> Job:
    """The job whose result is a UMAP map of points in the learned metric."""
    return _maps.start(_drawing(learned_layout, points, seed), warm_up())


def start_layout(
    embedding: np.ndarray,
    draft: Callable[[], np.ndarray],
    seed: int,
    cache: ArrayCache | None,
    key: str,
) -> Job:
    """The job whose result is the UMAP map: done already if cached, shared if under way."""
    if cache is None:
        return _maps.start(_drawing(umap_layout, embedding, draft(), seed), warm_up())
    with _layouts_lock:
        job = _layouts.get((cache.folder, key))
        if job and job.state == "running":
            return job
        if stored := cache.load(key):
            job = Job()
            job._end("done", "Done", stored["xy"])
            return job
        call = _drawing(umap_layout, embedding, draft(), seed)
        job = _maps.start(call, warm_up(), lambda xy: cache.save(key, {"xy": xy}))
        _layouts[cache.folder, key] = job
        return job
