"""``pairloom export``: a stored project's pairs, rows, clusters, report or whole file."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pairloom.cli.data_options import add_reading_options, reading, source_files
from pairloom.cli.output import say, show_progress
from pairloom.errors import InputError

if TYPE_CHECKING:
    from pairloom.project import Project

# Spelled out, so that --help need not import pandas.
PAIR_FORMATS = ("csv", "json", "copkmeans", "skquery", "conclust", "matrix", "cognitivefactory")
RESULTS = ("rows", "clusters", "report", "folders", "project")


def register(subparsers: argparse._SubParsersAction) -> None:
    summary = "write a project's pairs or results, or label a new file with its clusters"
    parser = subparsers.add_parser("export", help=summary, description=summary)
    parser.add_argument("project", metavar="PROJECT", help="a project's id, name or file")
    parser.add_argument(
        "--format",
        metavar="NAME",
        required=True,
        choices=PAIR_FORMATS + RESULTS,
        help=f"pairs: {', '.join(PAIR_FORMATS)}; results: {', '.join(RESULTS)}",
    )
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        required=True,
        help="a .zip bundles pairs with ids and features; tables may be .csv, .tsv, .xlsx or "
        ".parquet, and rows .h5ad; folders go to a .zip or a new folder; "
        "- is standard output",
    )
    parser.add_argument(
        "--new",
        dest="file",
        metavar="FILE",
        type=Path,
        help="with --format rows: label this file's rows instead of the project's own",
    )
    add_reading_options(parser, "reading the new file")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    if args.file and args.format != "rows":
        raise InputError("--new goes with --format rows.")
    from pairloom.api.exporting import export
    from pairloom.data import read_dataset

    project = _find(args.project)
    new = read_dataset(args.file, like=project.dataset, **reading(args)) if args.file else None
    inputs = [Path(args.project), *source_files(args)]
    notes = export(project, args.format, args.out, new, inputs, show_progress)
    if args.format in ("rows", "clusters", "report"):
        notes.append(project.take_notice())
    for note in filter(None, notes):
        say(note)


def _find(wanted: str) -> "Project":
    """Open a project by its id, its file or its name, in that order."""
    from pairloom.api.loading import bring_back_work
    from pairloom.project import Library, Project, home

    library = Library(home())
    stored = library.recent()
    own_id = Path(wanted).stem if library.holds(Path(wanted)) else wanted
    found = [each for each in stored if each.id == own_id]
    if not found and Path(wanted).suffix == ".pairloom" and Path(wanted).is_file():
        return Project.from_file(Path(wanted))
    found = found or [each for each in stored if each.name.casefold() == wanted.casefold()]
    if len(found) == 1:
        bring_back_work(library, project := library.open(found[0].id))
        return project
    if not found and Path(wanted).is_file():
        return Project.from_file(Path(wanted))
    choices = "; ".join(f"{each.id} ({each.name!r})" for each in (found or stored)[:10])
    if found:
        raise InputError(f"{len(found)} projects are named {wanted!r}. Give an id: {choices}.")
    known = f"The latest are: {choices}." if stored else "It holds no projects."
    raise InputError(f"{wanted!r} is neither a file nor a project in {home()}. {known}")
