"""``pairloom export``: a stored project's pairs, rows, clusters, report or whole file."""

import argparse
import time
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pairloom.cli.output import open_output, say, show_progress
from pairloom.cli.source import add_reading_options, read_file, source_files
from pairloom.errors import InputError

if TYPE_CHECKING:
    from pairloom.project import Project

# Spelled out, so that --help need not import pandas.
PAIR_FORMATS = ("csv", "json", "copkmeans", "skquery", "conclust", "matrix", "cognitivefactory")
RESULTS = ("rows", "clusters", "report", "project")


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
        ".parquet; - is standard output",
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
    from pairloom.project import home

    project = _find(args.project)
    inputs = [Path(args.project), *home().glob("*/*.pairloom"), *source_files(args)]
    with open_output(args.out, inputs) as file:
        if args.format in PAIR_FORMATS:
            _write_pairs(project, args.format, args.out, file)
        else:
            _write_result(project, args, file)


def _find(wanted: str) -> "Project":
    """Open a project by its id, its file or its name, in that order."""
    from pairloom.project import Library, Project, home

    library = Library(home())
    stored = library.recent()
    found = [each for each in stored if each.id == wanted]
    if not found and Path(wanted).suffix == ".pairloom" and Path(wanted).is_file():
        return Project.from_file(Path(wanted))
    found = found or [each for each in stored if each.name.casefold() == wanted.casefold()]
    if len(found) == 1:
        return library.open(found[0].id)
    if not found and Path(wanted).is_file():
        return Project.from_file(Path(wanted))
    choices = "; ".join(f"{each.id} ({each.name!r})" for each in (found or stored)[:10])
    if found:
        raise InputError(f"{len(found)} projects are named {wanted!r}. Give an id: {choices}.")
    known = f"The latest are: {choices}." if stored else "It holds no projects."
    raise InputError(f"{wanted!r} is neither a file nor a project in {home()}. {known}")


def _write_pairs(project: "Project", format: str, out: Path, file: IO[bytes]) -> None:
    from pairloom.exchange.bundle import write_bundle
    from pairloom.exchange.pairs import left_out, stored_pairs, write_pairs

    ending = out.suffix.lower()
    if ending in (".xlsx", ".parquet") or (format == "conclust" and ending in (".csv", ".txt")):
        shape = "two files" if format == "conclust" else "text"
        raise InputError(
            f"{out}: the {format} format is {shape}. Give --out another ending or .zip."
        )
    if ending == ".zip" or format == "conclust":
        project.prepare(show_progress)
        write_bundle(project, format, file)
    else:
        write_pairs(project, file, format)
    for note in left_out(stored_pairs(project), format):
        say(note)


def _write_result(project: "Project", args: argparse.Namespace, file: IO[bytes]) -> None:
    from pairloom.exchange.project_file import write_project
    from pairloom.exchange.rows import export_clusters, export_rows
    from pairloom.exchange.tables import kind_of

    if args.format == "project":
        write_project(project, file)
    elif args.format == "report":
        _write_report(project, file)
    elif args.format == "clusters":
        kind = kind_of(args.out)
        project.prepare(show_progress)
        export_clusters(project, file, kind)
    else:
        kind, new = kind_of(args.out), read_file(args, project.dataset) if args.file else None
        project.prepare(show_progress)
        export_rows(project, file, kind, new)
        for note in new.notes if new else ():
            say(note)


def _write_report(project: "Project", file: IO[bytes]) -> None:
    from pairloom.exchange.report import render_report
    from pairloom.ui.palette import cluster_colour

    project.prepare(show_progress)
    while not (layout := project.layout()).final and not layout.failed:
        show_progress(layout.share, layout.message)
        time.sleep(0.1)
    show_progress(1, "")
    file.write(render_report(project, cluster_colour).encode())
