"""Every version of a project's data, as kept in its file. What versions share is stored once."""

import json
import uuid
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pairloom.data import Schema, pack, unpack
from pairloom.data.features.sentences import key_first_embeddings
from pairloom.data.packing import MEANINGS
from pairloom.data.picture_files import PictureFile, PictureSet, file_of, original_of
from pairloom.data.readers.opening import explained
from pairloom.project.cache import content_key
from pairloom.project.changes import MAX_SERIALS
from pairloom.project.source import Source
from pairloom.project.store import Store

IDS, SERIALS, PICTURES = "row_ids.json", "row_serials.int64", "pictures.json"
PICTURE_FILES = "picture_files.json"


@dataclass(frozen=True, eq=False)
class Roster:
    """Which rows a version has, known without reading its table."""

    version: int
    name: str
    schema: Schema
    ids: pd.Index
    serials: np.ndarray

    def rows_in(self, other: "Roster | Source") -> np.ndarray:
        """Return the position in `other` of each of these rows, or -1."""
        return pd.Index(other.serials).get_indexer(self.serials)


class StoredImages(PictureSet):
    """Thumbnails by the name that a table gives them, read one at a time."""

    def __init__(
        self,
        store: Store,
        stored_as: dict[str, str],
        read_files: Callable[[], dict[str, PictureFile]] = dict,
    ) -> None:
        self.store, self.stored_as, self._read_files = store, stored_as, read_files

    @cached_property
    def files(self) -> dict[str, PictureFile]:
        return self._read_files()

    def file(self, name: str) -> PictureFile | None:
        return self.files.get(name)

    def unpack(self, file: PictureFile) -> bytes:
        return self.store.read_image(file.stored_as)

    def __getitem__(self, name: str) -> bytes:
        return self.store.read_image(self.stored_as[name])

    def __contains__(self, name: object) -> bool:
        return name in self.stored_as

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored_as)

    def __len__(self) -> int:
        return len(self.stored_as)


class Versions:
    def __init__(self, store: Store) -> None:
        self.store = store

    def numbers(self) -> list[int]:
        """Return the versions' numbers, the newest first."""
        return sorted(self.store.versions(), reverse=True)

    def last_serial(self) -> int:
        if self.store.format == 1:
            return len(self.roster(1).ids) - 1
        return max(about["last_serial"] for about in self.store.versions().values())

    def roster(self, version: int) -> Roster:
        about = self.store.versions()[version]
        ids = pd.Index(json.loads(self.store.read_part(about["parts"][IDS])), dtype=object)
        serials = np.arange(len(ids))
        if SERIALS in about["parts"]:
            serials = np.frombuffer(self.store.read_part(about["parts"][SERIALS]), "<i8")
        possible = ((serials >= 0) & (serials < MAX_SERIALS)).all()
        if len(serials) != len(ids) or not (possible and pd.Index(serials).is_unique):
            raise ValueError("The rows' serial numbers do not fit their ids.")
        return Roster(version, about["name"], Schema.from_dict(about["schema"]), ids, serials)

    def others(self, source: Source) -> Iterator[Roster]:
        """Yield a version of each other table or order of rows there has been, the newest first."""
        known = self.store.versions()
        seen = [known[source.version]["parts"]]
        for version in self.numbers():
            if known[version]["parts"] not in seen:
                seen.append(known[version]["parts"])
                yield self.roster(version)

    def pictures(self, version: int) -> StoredImages:
        if self.store.format == 1:
            return StoredImages(self.store, {name: name for name in self.store.image_names()})
        parts = self.store.versions()[version]["parts"]

        def files() -> dict[str, PictureFile]:
            stored = self.store.read_part(parts[PICTURE_FILES]) if PICTURE_FILES in parts else "{}"
            with explained("The project's list of pictures", "stored data", AttributeError):
                return {name: PictureFile(*file) for name, file in json.loads(stored).items()}

        return StoredImages(self.store, json.loads(self.store.read_part(parts[PICTURES])), files)

    def load(self, version: int) -> Source:
        with self.store.transaction(writing=False):
            about, roster = self.store.versions()[version], self.roster(version)
            parts = {name: self.store.read_part(part) for name, part in _of_data(about).items()}
            pictures = self.pictures(version)
        rows = roster.schema, roster.ids, roster.serials
        key_first_embeddings(dataset := unpack(parts, pictures), roster.schema)
        return Source(dataset, *rows, about["key"], version, self)

    def add(self, source: Source, same_data_as: int | None = None) -> None:
        """Store a new version, and tell `source` its number and key."""
        store, dataset = self.store, source.dataset
        with store.transaction():
            self.migrate()
            known, packed = store.versions(), pack(dataset)
            parts = {}
            if same_data_as:  # packed again, the same table need not give the same bytes
                parts = _of_data(known[same_data_as])
                parts = {name: part for name, part in parts.items() if MEANINGS not in name}
                packed = {name: part for name, part in packed.items() if MEANINGS in name}
            packed[IDS] = json.dumps(source.ids.tolist()).encode()
            packed[PICTURES] = json.dumps(self._write_images(dataset.images)).encode()
            if (source.serials != np.arange(len(source.ids))).any():
                packed[SERIALS] = source.serials.astype("<i8").tobytes()
            parts |= {name: store.write_part(part) for name, part in packed.items()}
            schema = source.schema.to_dict()
            key = content_key(parts, schema, store.get("data_key"))
            if files := self._write_originals(dataset.images):  # where they lie changes no feature
                parts[PICTURE_FILES] = store.write_part(json.dumps(files).encode())
            source.key, source.version = key, max(known, default=0) + 1
            about = {"name": dataset.name, "key": key, "schema": schema, "parts": parts}
            store.put_version(source.version, about | {"last_serial": int(source.serials.max())})
            store.put(n_rows=dataset.n_rows)
            self.attach(source)

    def attach(self, source: Source) -> None:
        """Let go of the upload or the folder that the images came from."""
        source.dataset = replace(source.dataset, images=self.pictures(source.version))
        source.versions = self

    def renew_keys(self) -> None:
        """A foreign file's own hashes are no safe keys to the shared cache."""
        with self.store.transaction():
            self.migrate()
            self.store.put(data_key=uuid.uuid4().hex)
            for number, about in self.store.versions().items():
                self.store.put_version(number, about | {"key": uuid.uuid4().hex})

    def migrate(self) -> None:
        """Make the data of a format 1 file its first version. Nothing is copied or rewritten."""
        if self.store.format == 1:
            about = self.store.versions()[1]
            pictures = json.dumps(self.pictures(1).stored_as).encode()
            about["parts"][PICTURES] = self.store.write_part(pictures)
            about["last_serial"] = self.last_serial()
            self.store.upgrade()
            self.store.put_version(1, about)
            self.store.put(recomputed=True)

    def _write_images(self, images: Mapping[str, bytes]) -> dict[str, str]:
        if isinstance(images, ChainMap):
            return dict(ChainMap(*map(self._write_images, images.maps)))
        if isinstance(images, StoredImages) and images.store is self.store:
            return images.stored_as
        return {name: self.store.write_image(image) for name, image in images.items()}

    def _write_originals(self, images: Mapping[str, bytes]) -> dict[str, list[Any]]:
        """Keep the files that came in a ZIP, which will be gone. Those on disk stay there."""
        files = {}
        for name in images:
            if file := file_of(images, name):
                if not (file.path or file.stored_as) and (content := original_of(images, name)[1]):
                    file = replace(file, stored_as=self.store.write_image(content))
                files[name] = list(vars(file).values())
        return files


def _of_data(about: Mapping[str, Any]) -> dict[str, str]:
    """Return the parts that `pack` made."""
    own = (IDS, SERIALS, PICTURES, PICTURE_FILES)
    return {name: part for name, part in about["parts"].items() if name not in own}
