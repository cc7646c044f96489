"""Pictures outlive the table that they came with."""

import json
from collections import ChainMap
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from pairloom.data import Dataset, column_text
from pairloom.data.images import image_column
from pairloom.data.picture_files import PictureFile
from pairloom.data.wording import counted
from pairloom.project.cache import content_key
from pairloom.project.source import Source
from pairloom.project.store import Store
from pairloom.project.versions import PICTURE_FILES, StoredImages, Versions

HASHES = "\0picture"  # no file gives a column this name
UNPICTURED = "Found no single picture"


def with_kept_pictures(dataset: Dataset, old: Source, rows: np.ndarray | None = None) -> Dataset:
    """Add the project's pictures that the new table names and did not bring.

    With `rows`, each row's position in `old`, a picture stays with its row whatever its name now.
    """
    if old.versions is None or dataset is old.dataset:
        return dataset
    held: dict[str, StoredImages] = {}
    for version in [*old.versions.numbers()[::-1], old.version]:
        held |= dict.fromkeys(stored := old.versions.pictures(version), stored)
    was = image_column(old.dataset, old.schema)
    column = was if was in dataset.table else _naming_column(dataset, held)
    if column is None:
        return dataset
    names = earlier = column_text(dataset, column).to_numpy(object)
    if rows is not None and was:
        earlier = np.where(rows >= 0, column_text(old.dataset, was).to_numpy(object)[rows], "")
    kept = {
        name: before
        for name, before in zip(names, earlier, strict=True)
        if before in held and name not in dataset.images
    }
    if not kept:
        return dataset

    def files() -> dict[str, PictureFile]:
        return {name: file for name, then in kept.items() if (file := held[then].file(then))}

    stored_as = {name: held[then].stored_as[then] for name, then in kept.items()}
    layers: list[Any] = [dataset.images, StoredImages(old.versions.store, stored_as, files)]
    images = ChainMap(*layers)
    lacking = sum(name not in images for name in names)
    notes = [note for note in dataset.notes if not note.startswith(UNPICTURED)]
    notes.append(f"Kept {counted(len(kept), 'picture')} that the project already had.")
    notes += [f"{UNPICTURED} for {counted(lacking, 'row')}."] if lacking else []
    return replace(dataset, images=images, notes=tuple(notes))


def with_picture_hashes(new: Source, old: Source) -> tuple[Source, Source]:
    """Make the pictures a column to match rows by, if the new data brings them all again."""

    def hashes(source: Source) -> list[str]:
        images, column = source.dataset.images, image_column(source.dataset, source.schema)
        names = column_text(source.dataset, column) if column else ()
        return [content_key(images[name]) if name in images else "" for name in names]

    ours = hashes(new)
    if not ours or "" in ours or set(ours).isdisjoint(theirs := hashes(old)):
        return new, old

    def extended(source: Source, cells: list[str]) -> Source:
        table = source.dataset.table.assign(**{HASHES: cells})
        return replace(source, dataset=replace(source.dataset, table=table))

    return extended(new, ours), extended(old, theirs)


def forget_picture_paths(store: Store) -> None:
    """Keep only the original files that the project itself holds."""
    for number, about in store.versions().items():
        if PICTURE_FILES in about["parts"]:
            files = Versions(store).pictures(number).files
            held = {name: astuple(file) for name, file in files.items() if not file.path}
            if len(held) < len(files):
                about["parts"][PICTURE_FILES] = store.write_part(json.dumps(held).encode())
                store.put_version(number, about)


def _naming_column(dataset: Dataset, held: dict[str, StoredImages]) -> str | None:
    """Find a renamed column of picture names. Any column of numbers could match 1, 2, 3."""
    names = [name for name in held if not name.isdecimal()]
    hits = {c: column_text(dataset, c).isin(names).sum() for c in (dataset.table if names else ())}
    return max(hits, key=hits.__getitem__) if any(hits.values()) else None
