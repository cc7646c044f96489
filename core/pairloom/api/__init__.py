"""`pairloom.open`: a project from Python. It gives the commands that the app gives."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pairloom.api.loading import Columns, Names, open_stored
from pairloom.api.project import OpenProject
from pairloom.project import Library, home
from pairloom.project.library import login_name

__all__ = ["OpenProject", "open"]


def open(
    data: Any,
    *,
    id: str | None = None,
    text: Names = (),
    ignore: Names = (),
    role: Mapping[str, str] | Names = (),
    log: Names = (),
    scaling: str = "auto",
    text_model: str = "words",
    picture_model: str = "shades",
    clusters: int | str = "auto",
    method: str = "default",
    seed: int = 0,
    author: str | None = None,
    **reading: str | int | Path | None,
) -> OpenProject:
    """Make a project from a file, folder, DataFrame, array or AnnData, or open a `.pairloom` file.

    Each argument means what its command-line option means. Edits are signed with `author`.
    """
    columns = Columns(id or (), text, ignore, role, log, scaling, text_model, picture_model)
    library = Library(home())
    try:
        project = open_stored(library, data, columns, reading, clusters, seed, method)
        project.prepare()
    except BaseException:
        library.close()
        raise
    if notice := project.take_notice():
        warnings.warn(notice, stacklevel=2)
    return OpenProject(library, project, author or login_name())
