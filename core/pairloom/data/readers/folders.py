"""A folder or a ZIP, seen as files by name. Nothing outside it can be reached."""

import os
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipInfo

from pairloom.data import limits
from pairloom.data.file_names import safe_name
from pairloom.data.readers.opening import explained, open_archive

UTF8_FLAG = 0x800
SYSTEM_FILES = ("__macosx", "thumbs.db", "desktop.ini")


class Folder:
    """Only the files listed when it was opened can be read: a name is a key, never a path."""

    def __init__(self, path: Path) -> None:
        self.name = path.resolve().name
        self._root = path.resolve()
        with explained(self.name, "a ZIP or folder"):
            self._archive = None if path.is_dir() else open_archive(self.name, path)
            if self._archive:
                stored = {_name_of(entry): entry.filename for entry in self._archive.infolist()}
            else:
                stored = {name: name for name in self._walk()}
        self._stored: dict[str, str] = {}
        for name in filter(_is_content, stored):
            # macOS stores é as e and an accent. Elsewhere the two spellings can be two files.
            composed = unicodedata.normalize("NFC", name)
            self._stored[name if composed in stored else composed] = stored[name]
        self.names = sorted(self._stored)

    def size(self, name: str) -> int:
        if self._archive:
            return self._archive.getinfo(self._stored[name]).file_size
        return (self._root / self._stored[name]).stat().st_size

    def open(self, name: str) -> IO[bytes]:
        if self._archive:
            return self._archive.open(self._stored[name])
        return (self._root / self._stored[name]).open("rb")

    def path(self, name: str) -> Path | None:
        """Return where the file lies, unless that is in a ZIP."""
        return None if self._archive else self._root / self._stored[name]

    def on_disk(self, name: str, scratch: Path) -> Path:
        """Return a path to the file, unpacking it into `scratch` if it is in a ZIP."""
        if path := self.path(name):
            return path
        path = scratch / safe_name(PurePosixPath(name).name)
        with explained(self.name, "a ZIP"), self.open(name) as packed, path.open("wb") as file:
            shutil.copyfileobj(packed, file)
        return path

    def _walk(self) -> Iterator[str]:
        count = 0
        for folder, subfolders, files in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if not name.startswith(".")]
            limits.check_limit(
                self.name, count := count + len(files), limits.MAX_IMAGES, "files or more"
            )
            prefix = Path(folder).relative_to(self._root).as_posix().removeprefix(".")
            for name in files:
                path = Path(folder, name)
                if path.is_file() and (
                    not path.is_symlink() or path.resolve().is_relative_to(self._root)
                ):
                    yield f"{prefix}/{name}" if prefix else name


def _name_of(entry: ZipInfo) -> str:
    """The macOS Finder writes UTF-8 without the flag that says so, which `zipfile` goes by."""
    name = entry.filename
    if not entry.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _is_content(name: str) -> bool:
    """Leave out folders, names that climb out, and what operating systems add."""
    parts = name.removeprefix("./").split("/")
    return all(
        part and not part.startswith((".", "~$")) and part.lower() not in SYSTEM_FILES
        for part in parts
    )
