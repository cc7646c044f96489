"""A long export in a worker process. In the server it would hold the lock that clicks need too."""

import shutil
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import IO

from pairloom.data.scratch import scratch_folder
from pairloom.errors import InputError
from pairloom.numeric.progress import Progress
from pairloom.project import Library, Project, jobs

Writer = Callable[[Project, IO[bytes]], object]


def write_in_worker(library: Library, write: Writer, project: Project, file: IO[bytes]) -> None:
    """Have a worker open one of the library's projects and `write`, which must be importable."""
    project.prepare()  # so that the worker finds the engine's work stored
    with scratch_folder() as folder:
        path = Path(folder, "export")
        job = jobs.submit(_write_stored, library.folder, project.id, write, path)
        job.wait()
        if job.state != "done":
            raise InputError(job.message)
        with path.open("rb") as written:
            shutil.copyfileobj(written, file)


def _write_stored(
    home: Path, project_id: str, write: Writer, path: Path, progress: Progress
) -> None:
    with closing(Library(home)) as library, path.open("wb") as file:
        write(library.open(project_id), file)
