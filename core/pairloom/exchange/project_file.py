"""The whole project as one file."""

import shutil
from pathlib import Path
from typing import IO

from pairloom.data.scratch import scratch_folder
from pairloom.project import Project


def write_project(project: Project, file: IO[bytes]) -> None:
    """Write a consistent copy, even while others go on editing."""
    with scratch_folder() as folder:
        copy = Path(folder, "copy")
        project.save_copy(copy)
        with copy.open("rb") as saved:
            shutil.copyfileobj(saved, file)
