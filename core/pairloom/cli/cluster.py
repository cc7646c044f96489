"""``pairloom cluster``: the app's clustering of a file, without a browser."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from pairloom.cli.data_options import (
    add_method_option,
    add_source_options,
    cluster_count,
    load_source,
    source_files,
)
from pairloom.cli.output import say, show_progress
from pairloom.errors import InputError
from pairloom.exchange.files import open_output

if TYPE_CHECKING:
    from pairloom.project import Project


def register(subparsers: argparse._SubParsersAction) -> None:
    summary = "write a file's rows with their cluster and confidence added"
    parser = subparsers.add_parser("cluster", help=summary, description=summary)
    parser.add_argument(
        "--clusters", metavar="K", type=cluster_count, help="default: auto, or a bundle's own"
    )
    parser.add_argument(
        "--pairs",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="must-links and cannot-links in any supported format; repeatable",
    )
    parser.add_argument(
        "--index-base",
        type=int,
        choices=(0, 1),
        help="the number that a file of row numbers gives the first row; default: its format's",
    )
    parser.add_argument(
        "--same-order",
        action="store_true",
        help="the pairs were made for the rows in this order, even if it does not look so",
    )
    parser.add_argument("--seed", metavar="N", type=_seed, default=0, help="default: 0")
    parser.add_argument(
        "--out",
        metavar="FILE",
        type=Path,
        help=".csv, .tsv, .xlsx, .parquet or .h5ad; default: CSV on standard output",
    )
    add_method_option(parser)
    add_source_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    with open_output(args.out, [*source_files(args), *args.pairs]) as file:
        from pairloom.exchange.rows import displaced, labelled_rows, write_rows
        from pairloom.exchange.tables import ROW_KINDS, kind_of
        from pairloom.project import Commands, Project
        from pairloom.project.library import check_settings

        check_settings(args.clusters or "auto", args.seed, args.method)
        kind = kind_of(args.out, ROW_KINDS)
        dataset, schema = load_source(args)
        project = Project.in_memory(
            dataset, schema, args.clusters or "auto", args.seed, args.method
        )
        notes = (
            _add_pairs(project, args.pairs, args.index_base, args.same_order) if args.pairs else []
        )
        if args.pairs and args.clusters not in (None, project.clustering().n_clusters):
            Commands(project, "").set_count(args.clusters)
        snapshot = project.prepare(show_progress)
        named = bool(snapshot.names or snapshot.blank.any() or kind == "h5ad")
        rows = labelled_rows(dataset, project.ids, snapshot, with_names=named)
        added = rows.columns[len(dataset.table.columns) :]
        for old, new in displaced(dataset.table.columns, added).items():
            notes.append(f"The file's own column {old!r} is kept as {new!r}.")
        # Notes wait until nothing can fail, so that bad input gives one message and no more.
        for note in [*dataset.notes, *project.features.report, *notes, *snapshot.notes]:
            say(note)
        write_rows(rows, dataset, schema, file, kind)
    say(f"Rows: {len(rows):,}. Clusters: {len(snapshot.sizes):,}. Pairs: {len(snapshot.pairs):,}.")


def _add_pairs(
    project: "Project", paths: list[Path], base: int | None, same_order: bool
) -> list[str]:
    """Commit the files' pairs and names, and return the notes on them."""
    from pairloom.exchange.importing import IndexBaseError, add_whole, match, read_pairs
    from pairloom.exchange.row_order import RowOrderError
    from pairloom.project import Commands

    notes = []
    for pairs in (each for path in paths for each in read_pairs(path)):
        try:
            found = match(
                pairs, project.source, base, project.source.version if same_order else None
            )
        except RowOrderError as error:
            advice = "Give the data that it was made for, or add --same-order if this is it."
            raise InputError(f"{error} {advice}") from error
        except IndexBaseError as error:
            raise InputError(f"{error} Add --index-base 0 or --index-base 1.") from error
        add_whole(Commands(project, ""), pairs.name, found)
        notes += found.notes
        if not (found.links or found.names or found.saved):
            notes.append(f"{pairs.name} holds no pairs.")
        if found.unmatched:
            ids = ", ".join(map(repr, found.unmatched))
            notes.append(f"{pairs.name}: no row has these ids, so their pairs are not used: {ids}.")
    return notes


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to {2**32 - 1}; got {text!r}")
    return int(text)
