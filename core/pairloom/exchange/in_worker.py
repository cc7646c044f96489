"""A long export in a worker process. In the server it would hold the lock that clicks need too."""

import shutil
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

from pairloom.data.models.catalogue import permitted_names, serve_others
from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import Library, Project, jobs
from pairloom.project.cache import ArrayCache

Writer = Callable[[IO[bytes]], object]
ProjectWriter = Callable[[Project, IO[bytes]], object]


def write_in_worker(write: Writer, file: IO[bytes]) -> None:
    """Have a worker call `write`, which must be importable, or a `partial` of such a function."""
    with scratch_folder() as folder:
        path = Path(folder, "export")
        job = jobs.submit(_write, write, path, permitted_names() is not None)
        job.wait()
        if job.state != "done":
            raise InputError(job.message)
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def reopening(library: Library, project: Project, write: ProjectWriter) -> Writer:
    """Return a writer that opens one of the library's projects for itself."""
    return partial(_write_stored, library.folder, library.cache.folder, project.id, write)


def _write(write: Writer, path: Path, shared: bool, progress: Progress) -> None:
    serve_others(shared)
    with path.open("wb") as file:
        write(file)


def _write_stored(
    home: Path, cache: Path, project_id: str, write: ProjectWriter, file: IO[bytes]
) -> None:
    with closing(Library(home, ArrayCache(cache))) as library:
        write(library.open(project_id), file)
