"""Match pictures to rows by name, and shrink them when they are asked for."""

import io
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from pairloom.data import limits
from pairloom.data.cells import column_text, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.readers.folders import Folder
from pairloom.data.readers.source import explained
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp")
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")
SIDE = 192
SMALL_BYTES = 24_000


class Thumbnails(Mapping[str, bytes]):
    """Small PNG or JPEG pictures, by the name that the table gives them."""

    def __init__(self, folder: Folder, files: dict[str, str]) -> None:
        self._folder, self._files = folder, files

    def __getitem__(self, key: str) -> bytes:
        file = self._files[key]
        name = f"{quoted(file)} in {self._folder.name}"
        with explained(name, "a picture"):
            limits.check_limit(name, self._folder.size(file), limits.MAX_IMAGE_BYTES, "bytes")
            with self._folder.open(file) as content:
                return _thumbnail(name, content.read())

    def __contains__(self, key: object) -> bool:
        return key in self._files

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


def picture_names(folder: Folder) -> list[str]:
    return [name for name in folder.names if name.lower().endswith(IMAGE_SUFFIXES)]


def pictures_dataset(folder: Folder) -> Dataset:
    """Make a row of each picture, with its subfolder if the pictures are sorted into some."""
    table = pd.DataFrame({"image": picture_names(folder)}, dtype="str")
    parents = table["image"].str.extract(r"([^/]*)/[^/]*$", expand=False).fillna("")
    if parents.nunique() > 1:
        table["folder"] = parents
    return Dataset(
        folder.name, table, images=Thumbnails(folder, {name: name for name in table["image"]})
    )


def with_pictures(dataset: Dataset, folder: Folder) -> Dataset:
    """Attach the pictures through the column that names the most of them."""
    files = picture_names(folder)
    if not files:
        raise InputError(f"{folder.name} holds no pictures ({', '.join(IMAGE_SUFFIXES)}).")
    index = _name_index(files)
    sample = dataset.table.iloc[:: dataset.n_rows // 500 + 1]
    matched = {
        column: _matched(trimmed(cells).to_pylist(), index) for column, cells in sample.items()
    }
    # 7 matches 7.png by chance more easily than a name with its ending does.
    scores = {
        column: sum(2 if cell.lower().endswith(IMAGE_SUFFIXES) else 1 for cell in found)
        for column, found in matched.items()
    }
    if not any(scores.values()):
        raise InputError(
            f"No column of {dataset.name} names the pictures in {folder.name} "
            f"({listed(files, 2)}). "
            "Pictures are matched by name, never by order: add a table with the file names."
        )
    column = max(scores, key=lambda column: scores[column])
    cells = column_text(dataset, column)
    found = _matched(cells.unique().tolist(), index)
    notes = [f"Matched {counted(len(found), 'picture')} to rows by {quoted(column)}."]
    if len(without := cells[~cells.isin(found.keys())]):
        notes.append(
            f"Found no single picture for {counted(len(without), 'row')}: {listed(without, 3)}."
        )
    if spare := sorted(set(files) - set(found.values())):
        notes.append(f"No row names {counted(len(spare), 'picture')}: {listed(spare, 3)}.")
    return replace(dataset, images=Thumbnails(folder, found), notes=(*dataset.notes, *notes))


def _spellings(path: str) -> list[str]:
    """Return a path and its ever shorter ends: a/b/c.png, b/c.png, c.png."""
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _name_index(files: list[str]) -> dict[str, str | None]:
    """Map each way of naming a file to that file, or to None if it could mean several."""
    index: dict[str, str | None] = {}
    for file in files:
        for spelling in _spellings(file.lower()):
            for key in (spelling, spelling.rpartition(".")[0]):
                index[key] = file if index.get(key, file) == file else None
    return index | {file: file for file in files}


def _matched(cells: list[str], index: dict[str, str | None]) -> dict[str, str]:
    found = {}
    for cell in cells:
        key = next((key for key in [cell, *_spellings(cell.lower())] if key in index), None)
        if key and (file := index[key]):
            found[cell] = file
    # cats/1.png and dogs/1.png cannot both be the only 1.png: trust a cell that names it in full.
    paths: dict[str, set[str]] = {}
    for cell, file in found.items():
        paths.setdefault(file, set()).add(cell.lower())
    return {
        cell: file
        for cell, file in found.items()
        if len(paths[file]) == 1
        or len(_spellings(cell)) == 1
        or _spellings(file.lower())[0] in _spellings(cell.lower())
    }


def _thumbnail(name: str, content: bytes) -> bytes:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            picture: Image.Image = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is damaged, or is not a picture.") from error
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name} is too large: the limit is {limits.MAX_IMAGE_PIXELS:,} pixels."
        ) from error
    limits.check_limit(name, picture.width * picture.height, limits.MAX_IMAGE_PIXELS, "pixels")
    small = max(picture.size) <= SIDE and len(content) <= SMALL_BYTES
    if small and picture.format in ("PNG", "JPEG") and picture.mode in ("L", "RGB"):
        picture.load()  # to find damage now
        return content
    picture.draft("RGB", (SIDE, SIDE))
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):  # 16-bit, as from a microscope
        levels = np.nan_to_num(np.asarray(picture, np.float32))
        picture = Image.fromarray(
            ((levels - levels.min()) * (255 / (np.ptp(levels) or 1))).astype(np.uint8)
        )
    picture = picture.convert("RGBA")
    picture.thumbnail((SIDE, SIDE))
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    file = io.BytesIO()
    flat.save(file, "PNG" if max(flat.size) <= 64 else "JPEG", quality=85)
    return file.getvalue()
