"""The options that name a data file and its columns, shared by `cluster`, `encode` and `open`."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pairloom.errors import InputError

if TYPE_CHECKING:
    from pairloom.data import Dataset, Role, Schema

READING = {
    "sheet": ("NAME", str, "the sheet of a workbook"),
    "metadata": ("FILE", Path, "a table with one row for each vector"),
    "images": ("FOLDER", Path, "a folder or ZIP of images, matched to rows by name"),
    "separator": ("CHAR", str, "the character between cells, or tab or space"),
    "decimal": ("MARK", str, "point or comma"),
    "encoding": ("NAME", str, "the text encoding, such as cp1251"),
    "header_row": ("N", int, "the row of column names, from 1; 0 if there is none"),
    "vectors": ("COL", str, "the column that holds each row's vector, or none"),
    "picture_column": ("COL", str, "the column that names each row's picture"),
    "orient": ("LAYOUT", str, "whether a JSON object's outer keys are its columns or its index"),
}
COLUMNS = {
    "id": ("COL", "the column of row ids"),
    "text": ("COL", "a column of free text; repeatable"),
    "ignore": ("COL", "a column to keep out of the comparison; repeatable"),
    "role": ("COL=ROLE", "number, category, label, image, map_x or map_y; repeatable"),
    "log": ("COL", "a skewed column of numbers to take the logarithm of; repeatable"),
}


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE, as `args.file`, and the options that `load_source` reads."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table, vectors or images")
    columns = parser.add_argument_group("columns (guessed unless given)")
    for option, (metavar, meaning) in COLUMNS.items():
        columns.add_argument(
            f"--{option}", metavar=metavar, action="append", default=[], help=meaning
        )
    columns.add_argument(
        "--scaling",
        choices=("auto", "each", "together"),
        default="auto",
        help="standardise each column of numbers, or keep them on one scale",
    )
    columns.add_argument(
        "--text-model",
        choices=("words", "sentences"),
        default="words",
        help="compare text by its words, or by meaning with a downloaded model",
    )
    add_reading_options(parser)


def add_method_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--method",
        choices=("default", "paper"),
        default="default",
        help="paper: the paper's equations as printed, for comparison",
    )


def add_reading_options(parser: argparse.ArgumentParser, title: str = "reading") -> None:
    """Add the options that `read_file` reads."""
    reading = parser.add_argument_group(f"{title} (worked out unless given)")
    for option, (metavar, kind, meaning) in READING.items():
        flag = "--" + option.replace("_", "-")
        reading.add_argument(flag, metavar=metavar, type=kind, help=meaning)


def read_file(args: argparse.Namespace, like: "Dataset | None" = None) -> "Dataset":
    """Read `args.file`, as a next file if it is `like` another."""
    from pairloom.data import read_dataset

    return read_dataset(
        args.file, like=like, **{option: getattr(args, option) for option in READING}
    )


def load_source(args: argparse.Namespace) -> "tuple[Dataset, Schema]":
    """Read the file, guess the roles of its columns, then apply the ones that were given."""
    from pairloom.data import guess_schema

    dataset = read_file(args)
    schema = guess_schema(dataset, _given_roles(dataset, args))
    logged = tuple(_column(dataset, "log", typed) for typed in args.log) or schema.logged
    if others := [column for column in logged if column not in schema.columns("number")]:
        raise InputError(f"--log: {others[0]!r} is not among the columns compared as numbers.")
    return dataset, replace(schema, logged=logged, scaling=args.scaling, text_model=args.text_model)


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


def _given_roles(dataset: "Dataset", args: argparse.Namespace) -> "dict[str, Role]":
    from pairloom.data import Role

    shorthands = {"id": Role.ID, "text": Role.TEXT, "ignore": Role.DISPLAY}
    asked = [(flag, typed, role) for flag, role in shorthands.items() for typed in vars(args)[flag]]
    for typed, _, word in (each.rpartition("=") for each in args.role):
        if not typed or word not in list(Role):
            raise InputError(f"--role takes COL=ROLE, where ROLE is one of {', '.join(Role)}.")
        asked.append(("role", typed, Role(word)))
    roles: dict[str, Role] = {}
    for flag, typed, role in asked:
        first = roles.setdefault(_column(dataset, flag, typed), role)
        if first != role and (first, role) != (Role.ID, Role.DISPLAY):  # an id is never compared
            raise InputError(f"{typed!r} is given two roles: {first} and {role}.")
    return roles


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
