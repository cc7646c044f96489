"""Opening a user's file, which may be damaged or too large."""

import csv
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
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
