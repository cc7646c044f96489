"""The map in the learned metric: drawn in a worker, and kept with the project."""

from base64 import b64decode, b64encode
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakKeyDictionary

import numpy as np

from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import jobs
from pairloom.project.background import Background
from pairloom.project.cache import content_key
from pairloom.project.derived import Layout
from pairloom.project.project import Project
from pairloom.project.snapshot import Snapshot
from pairloom.project.source import Source
from pairloom.project.store import StorageError

RESULT, KEY_PREFIX = "redrawn_map", "redrawn-"


class RedrawnMap:
    def __init__(self) -> None:
        self.layout: Layout | None = None
        self.taught = ""
        """The key of what the engine had been taught when it was drawn."""
        self.work: Background | None = None

    @property
    def running(self) -> bool:
        return self.work is not None and not self.work.done.is_set()

    def start(self, snapshot: Snapshot, then: Callable[[], None] = lambda: None) -> None:
        """Begin to draw, unless that is under way. The last map stays until the new one is done."""

        def draw(progress: Progress) -> None:
            job = jobs.start_redrawing(snapshot.learned_embedding(), snapshot.seed)
            while not job.wait(0.2):
                progress(job.share, job.message)
            if job.state != "done":
                raise InputError(job.message)
            self._show(job.result, snapshot.taught)
            then()

        if not self.running:
            self.work = Background(draw)

    def _show(self, xy: np.ndarray, taught: str) -> None:
        self.layout, self.taught = Layout(xy, KEY_PREFIX + content_key(xy), final=True), taught


_maps: WeakKeyDictionary[Source, RedrawnMap] = WeakKeyDictionary()


def redrawn_map(project: Project) -> RedrawnMap:
    """Return the project's redrawn map. It has no layout if none was drawn for this data."""
    source = project.source
    if source not in _maps:
        found, stored = RedrawnMap(), project.get_result(RESULT)
        with suppress(ValueError, KeyError, TypeError):  # none, or damaged: it can be drawn again
            if stored["data"] == source.key:
                xy = np.frombuffer(b64decode(stored["xy"]), "<f4").reshape(len(source.ids), 2)
                found._show(xy, stored["taught"])
        _maps.setdefault(source, found)
    return _maps[source]


def redraw(project: Project) -> None:
    """Start to draw the map from what has been taught so far."""
    snapshot, redrawn = project.latest_snapshot(), redrawn_map(project)

    def store() -> None:
        assert redrawn.layout
        xy = b64encode(redrawn.layout.xy.astype("<f4").tobytes()).decode()
        about = {"data": snapshot.source.key, "taught": redrawn.taught}
        with suppress(StorageError):  # a read-only project shows it until it is closed
            project.put_result(RESULT, about | {"xy": xy})

    redrawn.start(snapshot, store)
