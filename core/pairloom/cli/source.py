"""The options that name a data file and its columns, shared by `cluster`, `encode` and `open`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pairloom.cli.output import say
from pairloom.errors import InputError

if TYPE_CHECKING:
    from pairloom.data import Dataset, Schema

READING = {
    "sheet": ("NAME", str, "the sheet of a workbook"),
    "metadata": ("FILE", Path, "a table with one row for each vector"),
    "images": ("FOLDER", Path, "a folder or ZIP of images, matched to rows by name"),
    "separator": ("CHAR", str, "the character between cells, or tab or space"),
    "decimal": ("MARK", str, "point or comma"),
    "encoding": ("NAME", str, "the text encoding, such as cp1251"),
    "header_row": ("N", int, "the row of column names, from 1; 0 if there is none"),
}
ROLES = {
    "id": ("id", "the column of row ids"),
    "text": ("text", "a column of free text; repeatable"),
    "number": ("number", "a column of numbers; repeatable"),
    "category": ("category", "a column of categories; repeatable"),
    "ignore": ("display", "a column to keep out of the comparison; repeatable"),
}


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE, as `args.file`, and the options that `load_source` reads."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table, vectors or images")
    columns = parser.add_argument_group("columns (guessed unless given)")
    for option, (_, meaning) in ROLES.items():
        columns.add_argument(
            f"--{option}", metavar="COL", action="append", default=[], help=meaning
        )
    columns.add_argument(
        "--log",
        metavar="COL",
        action="append",
        default=[],
        help="a skewed column of numbers to take the logarithm of; repeatable",
    )
    columns.add_argument(
        "--text-model",
        choices=("words", "sentences"),
        default="words",
        help="compare text by its words, or by meaning with a downloaded model",
    )
    reading = parser.add_argument_group("reading (worked out unless given)")
    for option, (metavar, kind, meaning) in READING.items():
        flag = "--" + option.replace("_", "-")
        reading.add_argument(flag, metavar=metavar, type=kind, help=meaning)


def load_source(args: argparse.Namespace) -> "tuple[Dataset, Schema]":
    """Read the file, guess the roles of its columns, then apply the ones that were given."""
    from pairloom.data import guess_schema, read_dataset

    dataset = read_dataset(args.file, **{option: getattr(args, option) for option in READING})
    if len(set(args.id)) > 1:
        raise InputError("--id takes one column.")
    schema = guess_schema(dataset)
    given: dict[str, str] = {}
    for option, (role, _) in ROLES.items():
        for column in (_column(dataset, option, typed) for typed in getattr(args, option)):
            earlier = given.setdefault(column, option)
            if earlier == option:
                schema = schema.with_role(column, role)
            elif (earlier, option) != ("id", "ignore"):  # an id is never compared anyway
                raise InputError(f"{column!r} is given to both --{earlier} and --{option}.")
    logged = tuple(_column(dataset, "log", typed) for typed in args.log)
    if others := [column for column in logged if column not in schema.columns("number")]:
        raise InputError(f"--log: {others[0]!r} is not among the columns compared as numbers.")
    for note in dataset.notes:
        say(note)
    return dataset, replace(schema, logged=logged or schema.logged, text_model=args.text_model)


def source_files(args: argparse.Namespace) -> list[Path]:
    """The files that `load_source` reads, which no output may replace."""
    return [path for path in (args.file, args.metadata, args.images) if path]


def cluster_count(text: str) -> int | str:
    """The argparse type of `--clusters`: a positive number, or "auto"."""
    if text == "auto":
        return text
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1, or auto; got {text!r}")
    return int(text)


def _column(dataset: "Dataset", option: str, typed: str) -> str:
    from pairloom.data.wording import listed

    # The readers tidy the spaces in a header, and the user may have copied it from the file.
    for name in (typed, " ".join(typed.split())):
        if name in dataset.table:
            return name
    raise InputError(
        f"--{option}: {dataset.name} has no column {typed!r}. "
        f"Its columns are {listed(dataset.table.columns, 20) or 'none'}."
    )
