"""The pictures of a folder, shrunk once and given one look, so that they can be compared."""

import io
import os
import struct
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256

import numpy as np
import pandas as pd

from pairloom.data import limits
from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.network_shares import note_given
from pairloom.data.picture_files import PictureFile, PictureSet
from pairloom.data.readers.folders import Folder
from pairloom.data.readers.opening import explained
from pairloom.data.readers.picture_decoding import IMAGE_SUFFIXES, Decoded, Levels, decode
from pairloom.data.readers.picture_matching import PictureNames
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError

BATCH = 16
MOST_THREADS = 4  # each holds one picture at full size
MOST_LISTED = 20
IN_MEMORY = 64 * 2**20


class Thumbnails(PictureSet):
    """Small PNG or JPEG pictures, by the name that `column` gives them."""

    def __init__(self, folder: Folder, files: dict[str, str], column: str) -> None:
        self.column, self._folder = column, folder
        self.unreadable: dict[str, str] = {}
        """Why, by file."""
        self._places: dict[str, tuple[int, int]] = {}
        self._originals: dict[str, PictureFile] = {}
        self._spool = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._spool.close)

        seen = self._shrink(folder, list(dict.fromkeys(files.values())))
        if deep := {file: found.levels for file, found in seen.items() if found.levels}:
            self._shrink(folder, list(deep), levels=_shared_levels(list(deep.values())))
        transparent = [file for file, found in seen.items() if found.transparent]
        pale = [file for file in transparent if seen[file].pale]
        # Two backdrops would split a set in two, but a stray white shape should not change it all.
        self._shrink(folder, transparent if len(pale) > len(transparent) / 10 else pale, "dimgrey")
        self._files = {key: file for key, file in files.items() if file not in self.unreadable}
        if self._originals:
            note_given(next(iter(self._originals.values())).path)

    def __getitem__(self, key: str) -> bytes:
        start, size = self._places[self._files[key]]
        with self._lock:
            self._spool.seek(start)
            return self._spool.read(size)

    def __contains__(self, key: object) -> bool:
        return key in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def file(self, name: str) -> PictureFile:
        return self._originals[self._files[name]]

    def unpack(self, file: PictureFile) -> bytes:
        return _content(self._folder, file.name)

    def _shrink(
        self,
        folder: Folder,
        files: list[str],
        backdrop: str = "white",
        levels: Levels | None = None,
    ) -> dict[str, Decoded]:
        """Store the files' thumbnails, and return what else was seen of those that can be read."""
        from PIL.Image import DecompressionBombWarning

        def shrink(batch: list[str]) -> dict[str, Decoded]:
            seen = {}
            for file in batch:
                try:
                    content = _content(folder, file)
                    with explained(name := _in_full(folder, file), "a picture", struct.error):
                        found = decode(name, content, levels, backdrop)
                except InputError as error:
                    self.unreadable[file] = str(error)
                    continue
                digest, path = sha256(content).hexdigest(), str(folder.path(file) or "")
                self._originals[file] = PictureFile(file, digest, path, levels, backdrop)
                with self._lock:
                    self._places[file] = self._spool.seek(0, io.SEEK_END), len(found.content)
                    self._spool.write(found.content)
                seen[file] = replace(found, content=b"")
            return seen

        batches = (files[start : start + BATCH] for start in range(0, len(files), BATCH))
        with (
            explained(folder.name, "pictures"),
            warnings.catch_warnings(action="ignore", category=DecompressionBombWarning),
            ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool,
        ):
            return dict(item for seen in pool.map(shrink, batches) for item in seen.items())


def picture_names(folder: Folder) -> list[str]:
    return [name for name in folder.names if name.lower().endswith(IMAGE_SUFFIXES)]


def pictures_dataset(folder: Folder) -> Dataset:
    """Make a row of each picture, with its subfolder if the pictures are sorted into some."""
    table = pd.DataFrame({"image": picture_names(folder)}, dtype="str")
    parents = table["image"].str.extract(r"([^/]*)/[^/]*$", expand=False).fillna("")
    if parents.nunique() > 1:
        table["folder"] = parents
    images = Thumbnails(folder, {name: name for name in table["image"]}, "image")
    return _attached(Dataset(folder.name, table), folder, images, [])


def with_pictures(dataset: Dataset, folder: Folder, column: str | None = None) -> Dataset:
    """Attach the pictures through `column`, or else the column that names them best."""
    files = picture_names(folder)
    if not files:
        raise InputError(f"{folder.name} holds no pictures ({', '.join(IMAGE_SUFFIXES)}).")
    if column and column not in dataset.table:
        raise InputError(
            f"{dataset.name} has no column {quoted(column)}. "
            f"Its columns are {listed(dataset.table.columns) or 'none'}."
        )
    names = PictureNames(files)
    asked = f"The column {quoted(column)} of {dataset.name} does not name" if column else None
    column = names.column_in(dataset.table[[column]] if column else dataset.table)
    if column is None:
        raise InputError(
            f"{asked or f'No column of {dataset.name} names'} the pictures in {folder.name} "
            f"({listed(files, 2)}). "
            "Pictures are matched by name, never by order: add a table with the file names."
        )
    cells = column_text(dataset, column)
    found = names.matched(cells.unique().tolist())
    notes = [f"Matched {counted(len(found), 'picture')} to rows by {quoted(column)}."]
    if len(without := cells[~cells.isin(found.keys())]):
        notes.append(
            f"Found no single picture for {counted(len(without), 'row')}: {listed(without, 3)}."
        )
    if spare := sorted(set(files) - set(found.values())):
        notes.append(f"No row names {counted(len(spare), 'picture')}: {listed(spare, 3)}.")
    return _attached(dataset, folder, Thumbnails(folder, found, column), notes)


def _attached(dataset: Dataset, folder: Folder, images: Thumbnails, notes: list[str]) -> Dataset:
    causes = [cause for _, cause in sorted(images.unreadable.items())]
    if not images:
        raise InputError(f"No picture in {folder.name} can be read. {causes[0]}")
    if causes:
        more = ["…"] * (len(causes) > MOST_LISTED)
        summary = f"Could not read {counted(len(causes), 'picture')}."
        notes = [*notes, " ".join([summary, *causes[:MOST_LISTED], *more])]
    return replace(dataset, images=images, notes=(*dataset.notes, *notes))


def _content(folder: Folder, file: str) -> bytes:
    with explained(name := _in_full(folder, file), "a picture"):
        limits.check_limit(name, folder.size(file), limits.MAX_IMAGE_BYTES, "bytes")
        with folder.open(file) as content:
            return content.read()


def _in_full(folder: Folder, file: str) -> str:
    """The end of a long path is what tells it apart."""
    return f"'{file}' in {folder.name}"


def _shared_levels(each: list[Levels]) -> Levels:
    """Span the set, but leave at least half of the shades to the bulk of its pictures."""
    lows, highs = np.array(each).T
    low, high = np.quantile(lows, 0.1, method="higher"), np.quantile(highs, 0.9, method="lower")
    room = (high - low) / 2 if high > low else np.inf
    low, high = float(max(lows.min(), low - room)), float(min(highs.max(), high + room))
    return low, high if high > low else low + 1
