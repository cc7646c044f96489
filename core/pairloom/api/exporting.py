"""A project's pairs or results, written to a file."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from pairloom.data import Dataset
from pairloom.errors import InputError
from pairloom.exchange.bundle import write_bundle
from pairloom.exchange.files import open_output
from pairloom.exchange.folders import folders_caption, save_folders, write_folders
from pairloom.exchange.formats import FORMATS
from pairloom.exchange.pair_export import left_out, write_pairs
from pairloom.exchange.project_file import write_project
from pairloom.exchange.report import render_report
from pairloom.exchange.rows import export_clusters, export_rows
from pairloom.exchange.tables import KINDS, ROW_KINDS, kind_of
from pairloom.numeric.progress import Progress
from pairloom.project import Project, home
from pairloom.ui.palette import cluster_colour

RESULTS = ("rows", "clusters", "report", "folders", "project")


def export(
    project: Project,
    format: str,
    out: Path,
    new: Dataset | None = None,
    inputs: Iterable[Path] = (),
    progress: Progress = lambda share, words: None,
) -> list[str]:
    """Write `out`, which may be neither a project nor one of the `inputs`. Return any notes."""
    if format not in (*FORMATS, *RESULTS):
        known = ", ".join([*FORMATS, *RESULTS])
        raise InputError(f"There is no format {format!r}. The formats are {known}.")
    if format == "folders" and out.suffix.lower() != ".zip" and str(out) != "-":
        save_folders(snapshot := project.prepare(progress), out)
        return [folders_caption(snapshot)]
    with open_output(out, [*inputs, *home().glob("*/*.pairloom")]) as file:
        if format in FORMATS:
            return _write_pairs(project, format, out, file, progress)
        if format == "folders":
            write_folders(snapshot := project.prepare(progress), file)
            return [folders_caption(snapshot)]
        if format == "project":
            write_project(project, file)
        elif format == "report":
            _write_report(project, file, progress)
        else:
            kind = kind_of(out, KINDS if format == "clusters" else ROW_KINDS)
            project.prepare(progress)
            if format == "clusters":
                export_clusters(project, file, kind)
            else:
                export_rows(project, file, kind, new)
    return list(new.notes) if new else []


def _write_pairs(
    project: Project, format: str, out: Path, file: IO[bytes], progress: Progress
) -> list[str]:
    ending = out.suffix.lower()
    if ending in (".xlsx", ".parquet") or (format == "conclust" and ending in (".csv", ".txt")):
        shape = "two files" if format == "conclust" else "text"
        raise InputError(
            f"{out}: the {format} format is {shape}. Give --out another ending or .zip."
        )
    if ending == ".zip" or format == "conclust":
        project.prepare(progress)
        write_bundle(project, format, file)
    else:
        write_pairs(project, file, format)
    return left_out(project.clustering(), format)


def _write_report(project: Project, file: IO[bytes], progress: Progress) -> None:
    project.prepare(progress)
    while not (layout := project.layout()).final and not layout.failed:
        progress(layout.share, layout.message)
        time.sleep(0.1)
    progress(1, "")
    file.write(render_report(project, cluster_colour).encode())
