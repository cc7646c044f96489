"""Writing a result so that it appears whole or not at all."""

import os
import stat
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from pairloom.errors import InputError


@contextmanager
def open_output(path: Path | None, inputs: Iterable[Path] = ()) -> Iterator[IO[bytes]]:
    """Open `path`, or standard output. A file appears whole or not at all, and is never an input.

    Open it before the work, so that a bad path is reported at once.
    """
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    if path.is_dir() or not path.parent.is_dir():
        problem = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise InputError(f"{path} {problem}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path} is also an input. Choose another name for --out.")
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    _check_replaceable(path)
    draft = target.with_name(f".{uuid.uuid4().hex[:12]}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        _check_replaceable(path)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _check_replaceable(path: Path) -> None:
    """Windows replaces no file that is read-only or in use, and says only "Access is denied"."""
    if sys.platform == "win32" and path.exists():
        try:
            path.open("r+b").close()
        except PermissionError as error:
            raise InputError(
                f"{path} is read-only, or open in another program such as Excel. "
                "Close it, or choose another name."
            ) from error
