"""The original file behind each thumbnail."""

from abc import abstractmethod
from collections import ChainMap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from pairloom.data import limits
from pairloom.data.network_shares import may_visit


@dataclass(frozen=True)
class PictureFile:
    name: str
    """Its path within the folder or ZIP."""
    digest: str
    path: str
    """Where it lies on disk, unless it came in a ZIP."""
    levels: tuple[float, float] | None
    backdrop: str
    """With `levels`, the look that its set was given."""
    stored_as: str = ""
    """Its name among a project's images, if it came in a ZIP."""


class PictureSet(Mapping[str, bytes]):
    """Thumbnails that know their originals."""

    @abstractmethod
    def file(self, name: str) -> PictureFile | None: ...

    @abstractmethod
    def unpack(self, file: PictureFile) -> bytes:
        """Return the content of a file that came in a ZIP."""


def file_of(images: Mapping[str, bytes], name: str) -> PictureFile | None:
    holder = _holder(images, name)
    return holder.file(name) if holder else None


def original_of(images: Mapping[str, bytes], name: str) -> tuple[PictureFile | None, bytes | None]:
    """Return what is known of a picture's file, and its content if that is still the same.

    A project from elsewhere may give any path, and so gets only what it already knows the hash of.
    """
    holder, content = _holder(images, name), None
    if not (holder and (file := holder.file(name))):
        return None, None
    with suppress(OSError, KeyError, ValueError):
        if not file.path:
            content = holder.unpack(file)
        elif is_on_disk(file):
            content = Path(file.path).read_bytes()
    return file, content if content and sha256(content).hexdigest() == file.digest else None


def is_on_disk(file: PictureFile) -> bool:
    with suppress(OSError, ValueError):
        path = Path(file.path)
        return (
            may_visit(path) and path.is_file() and 0 < path.stat().st_size <= limits.MAX_IMAGE_BYTES
        )
    return False


def _holder(images: Mapping[str, bytes], name: str) -> PictureSet | None:
    if isinstance(images, ChainMap):
        return next((_holder(layer, name) for layer in images.maps if name in layer), None)
    return images if isinstance(images, PictureSet) and name in images else None
