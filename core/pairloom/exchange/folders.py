"""Pictures sorted into one folder for each cluster, under the names that they came with."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from pairloom.data import column_text
from pairloom.data.file_names import FORBIDDEN, safe_name
from pairloom.data.images import image_column
from pairloom.data.picture_files import file_of, is_on_disk, original_of
from pairloom.data.wording import counted
from pairloom.errors import InputError
from pairloom.project.clustering import Clustering

FOLDER_BYTES, FILE_BYTES = 100, 230
SMALL_COPY = " (small copy)"


def has_picture_files(clustering: Clustering) -> bool:
    return image_column(clustering.source.dataset, clustering.source.schema) is not None


def folders_caption(clustering: Clustering) -> str:
    """Say what the folders will hold."""
    images = clustering.source.dataset.images
    files = [file_of(images, name) for _, name in _pictured_rows(clustering)]
    on_disk = [file for file in files if file and file.path]
    lost = files.count(None) + sum(not is_on_disk(file) for file in on_disk)
    if lost == len(files):
        return (
            "One folder for each cluster, with small copies: the original files are not at hand. "
            "To get those, give the pictures again on the Data page."
        )
    origin = "copied from their folder" if on_disk else "which the project keeps from your ZIP"
    rest = f" Only a small copy is left of {counted(lost, 'picture')}." if lost else ""
    return f"One folder for each cluster, with the original files, {origin}.{rest}"


def write_folders(clustering: Clustering, file: IO[bytes]) -> None:
    """Write the folders as a ZIP."""
    with zipfile.ZipFile(file, "w") as archive:
        for path, content in _sorted_pictures(clustering):
            archive.writestr(path, content)


def save_folders(clustering: Clustering, directory: Path) -> None:
    """Write the folders into a new or empty directory, so that no file is ever replaced."""
    if directory.exists() and not (directory.is_dir() and not any(directory.iterdir())):
        raise InputError(f"{directory} is already there. Give a new or an empty folder.")
    for path, content in _sorted_pictures(clustering):
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        with (directory / path).open("xb") as file:
            file.write(content)


def _pictured_rows(clustering: Clustering) -> list[tuple[int, str]]:
    dataset = clustering.source.dataset
    if (column := image_column(dataset, clustering.source.schema)) is None:
        raise InputError("This project has no picture files to sort into folders.")
    names = column_text(dataset, column).tolist()
    return [(row, name) for row, name in enumerate(names) if name in dataset.images]


def _sorted_pictures(clustering: Clustering) -> Iterator[tuple[str, bytes]]:
    images, taken = clustering.source.dataset.images, Counter[str]()
    folders: dict[tuple[int, str], str] = {}
    seen = set()
    for row, name in _pictured_rows(clustering):
        place = int(clustering.labels[row]), clustering.name_at(row)
        if place not in folders:
            folders[place] = _unused(safe_name(place[1], FOLDER_BYTES), "", taken)
        if (place, name) in seen:
            continue
        seen.add((place, name))
        file, content = original_of(images, name)
        given = PurePosixPath(file.name if file else name)
        stem, suffix = safe_name(given.stem, FILE_BYTES), re.sub(FORBIDDEN, "_", given.suffix)[:6]
        if content is None:  # it must never be taken for the original, and replace that
            content = images[name]
            stem, suffix = stem + SMALL_COPY, ".png" if content[1:4] == b"PNG" else ".jpg"
        yield _unused(f"{folders[place]}/{stem}", suffix, taken), content


def _unused(stem: str, suffix: str, taken: Counter[str]) -> str:
    """Number a name that is taken, also in another case: most disks do not tell those apart."""
    name, first = stem + suffix, (stem + suffix).casefold()
    while taken[name.casefold()]:
        taken[first] += 1
        name = f"{stem} ({taken[first]}){suffix}"
    taken[name.casefold()] += 1
    return name
