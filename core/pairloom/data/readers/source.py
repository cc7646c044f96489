"""A file on disk, and the choices about how to read it."""

import csv
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow as pa

from pairloom.data import limits
from pairloom.errors import InputError

DAMAGE = (
    *(ValueError, KeyError, IndexError, TypeError, OverflowError, EOFError, OSError, RuntimeError),
    *(
        SyntaxError,
        tokenize.TokenError,
        csv.Error,
        zipfile.BadZipFile,
        zlib.error,
        pa.ArrowException,
    ),
)
SETTINGS = {"decimal": "decimal mark", "vectors": "vector column", "orient": "JSON layout"}


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. None means "work it out"."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The row that holds the column names, counted from 1; 0 if there is none."""
    vectors: str | None = None
    """The column that holds each row's vector, or "none"."""
    usual_vectors: str | None = None
    """The column to take if none was chosen and the file has it."""
    orient: str | None = None
    """Whether the outer keys of a JSON object of objects are the "columns" or the "index"."""
    picture_column: str | None = None
    transpose: bool | None = None
    """Whether the samples are the table's columns."""


class AmbiguousFileError(InputError):
    """The file can be read in more than one way; `option` is the ReadOptions field to set."""

    def __init__(
        self, problem: str, option: str, example: str, choices: Sequence[str] = ()
    ) -> None:
        flag = "--" + option.replace("_", "-")
        setting = SETTINGS.get(option, option.replace("_", " "))
        super().__init__(
            f"{problem} Set the {setting} under Reading options, or with "
            f"{flag} {example} on the command line."
        )
        self.option, self.choices = option, choices


@contextmanager
def explained(name: str, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Turn a library's complaint about a file into one message that names the file."""
    try:
        yield
    except InputError:
        raise
    except (*DAMAGE, *errors) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())[:200].rstrip(".")
        raise InputError(f"{name} cannot be read as {kind}: {cause}.") from error


def open_archive(name: str, file: Path | IO[bytes]) -> zipfile.ZipFile:
    """Open a ZIP within the limits. `zipfile` never unpacks more than an entry's stated size."""
    archive = zipfile.ZipFile(file)
    try:
        unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.check_limit(name, unpacked, limits.MAX_BYTES, "bytes once unpacked")
        limits.check_limit(name, len(archive.infolist()), limits.MAX_IMAGES, "files")
    except InputError:
        archive.close()
        raise
    return archive
