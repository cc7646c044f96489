"""The options that name a data file and its columns, shared by `cluster`, `encode` and `open`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pairloom.api.loading import Columns
    from pairloom.data import Dataset, Schema

READING = {
    "sheet": ("NAME", str, "the sheet of a workbook"),
    "metadata": ("FILE", Path, "a table with one row for each vector"),
    "images": ("FOLDER", Path, "a folder or ZIP of images, matched to rows by name"),
    "separator": ("CHAR", str, "the character between cells, or tab or space"),
    "decimal": ("MARK", str, "point or comma"),
    "encoding": ("NAME", str, "the text encoding, such as cp1251"),
    "header_row": ("N", int, "the row of column names, from 1; 0 if there is none"),
    "vectors": ("COL", str, "the column of vectors, or none; in an .h5ad, a layer or embedding"),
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
CHOICES = ("scaling", "text_model", "picture_model")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE, as `args.file`, and the options that `load_source` reads."""
    parser.add_argument("file", metavar="FILE", type=Path, help="a table, vectors, cells or images")
    columns = parser.add_argument_group("columns (guessed unless given)")
    for option, (metavar, meaning) in COLUMNS.items():
        columns.add_argument(
            f"--{option}", metavar=metavar, action="append", default=[], help=meaning
        )
    columns.add_argument(
        "--scaling",
        choices=("auto", "each", "together", "counts"),
        default="auto",
        help="standardise each column of numbers, keep them on one scale, or take them as counts",
    )
    columns.add_argument(
        "--text-model",
        metavar="MODEL",
        default="words",
        help="words, sentences (by meaning, with a downloaded model), or a model's name or folder",
    )
    columns.add_argument(
        "--picture-model",
        metavar="MODEL",
        default="shades",
        help="shades, objects (what they show, with a downloaded model), or a model's name or "
        "folder",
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
    """Add the options that `reading` returns."""
    reading = parser.add_argument_group(f"{title} (worked out unless given)")
    for option, (metavar, kind, meaning) in READING.items():
        flag = "--" + option.replace("_", "-")
        reading.add_argument(flag, metavar=metavar, type=kind, help=meaning)
    reading.add_argument(
        "--transpose", action="store_true", default=None, help="the samples are the columns"
    )


def reading(args: argparse.Namespace) -> dict[str, Any]:
    return {option: getattr(args, option) for option in (*READING, "transpose")}


def given_columns(args: argparse.Namespace) -> "Columns":
    from pairloom.api.loading import Columns

    named = {option: getattr(args, option) for option in (*COLUMNS, *CHOICES)}
    return Columns(**named, prefix="--")


def load_source(args: argparse.Namespace) -> "tuple[Dataset, Schema]":
    """Read the file, guess the roles of its columns, then apply the ones that were given."""
    from pairloom.data import read_dataset

    dataset = read_dataset(args.file, **reading(args))
    return dataset, given_columns(args).schema(dataset)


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
