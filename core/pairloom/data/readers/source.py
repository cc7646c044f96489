"""A file on disk, and the choices about how to read it."""

import csv
import gzip
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import charset_normalizer
import pyarrow as pa

from pairloom.data import limits
from pairloom.errors import InputError

GZIP_MAGIC = b"\x1f\x8b"
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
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


@dataclass(frozen=True)
class ReadOptions:
    """Answers to what a file leaves open. None means "work it out"."""

    sheet: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The row that holds the column names, counted from 1; 0 if there is none."""


class AmbiguousFileError(InputError):
    """The file can be read in more than one way; `option` is the ReadOptions field to set."""

    def __init__(self, problem: str, option: str, example: str) -> None:
        flag = "--" + option.replace("_", "-")
        setting = option.replace("_", " ").replace("decimal", "decimal mark")
        super().__init__(
            f"{problem} Set the {setting} under Reading options, or with "
            f"{flag} {example} on the command line."
        )
        self.option = option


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


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unpacked if it is gzipped."""
    limits.check_limit(path.name, path.stat().st_size, limits.MAX_BYTES, "bytes")
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP_MAGIC):
            return file.read()
        with gzip.open(file) as unpacked:
            # The size a gzip file states cannot be trusted, so measure it without keeping it.
            size = 0
            while block := unpacked.read(1 << 22):
                size += len(block)
                limits.check_limit(path.name, size, limits.MAX_BYTES, "bytes or more once unpacked")
            unpacked.seek(0)
            return unpacked.read(size)


def read_utf8(path: Path, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """Return a text file as UTF-8 without a byte order mark, and a note if that took a guess."""
    allowed = [encoding] if encoding else ENCODINGS
    threshold = float("inf") if encoding else 0.2
    match = charset_normalizer.from_bytes(
        read_bytes(path), cp_isolation=allowed, threshold=threshold, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        expected = encoding or "UTF-8, UTF-16 or Windows-1252"
        problem = f"{path.name} is not text in {expected}: it is binary or has another encoding."
        raise AmbiguousFileError(problem, "encoding", "cp1251")
    guessed = match.encoding == "cp1252" and not encoding
    notes = ["The text was read as Windows-1252 (Western European)."] if guessed else []
    return str(match).removeprefix("\ufeff").encode(), notes
