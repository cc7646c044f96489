"""One picture file, turned upright and shrunk to a PNG or JPEG."""

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pairloom.data import limits
from pairloom.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

IMAGE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".tif", ".tiff", ".webp"),
    *(".avif", ".heic", ".heif", ".hif"),
)
FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "AVIF", "HEIF")
SIDE = 192
SMALL_BYTES = 24_000
PALE = 200
"""The shade, out of 255, above which a shape is hard to see on white."""
LEVELS_KEY = "pairloom-levels"

Levels = tuple[float, float]
"""The values of a 16-bit or floating-point picture that are drawn as black and as white."""


@dataclass(frozen=True)
class Decoded:
    """A thumbnail, and what the choice of a look for its whole set depends on."""

    content: bytes
    levels: Levels | None = None
    transparent: bool = False
    pale: bool = False


def decode(
    name: str, content: bytes, levels: Levels | None, backdrop: str, side: int = SIDE
) -> Decoded:
    """Shrink a picture. Without `levels`, a 16-bit one is only measured."""
    from PIL import ExifTags, Image, ImageOps

    picture = _opened(name, content)
    if (
        max(picture.size) <= side
        and len(content) <= SMALL_BYTES
        and picture.format in ("PNG", "JPEG")
        and picture.mode in ("L", "RGB")
        and picture.getexif().get(ExifTags.Base.Orientation, 1) == 1
        and not {"transparency", LEVELS_KEY} & picture.info.keys()
    ):
        picture.load()  # to find damage now
        return Decoded(content)
    picture.draft("RGB", (side, side))
    ImageOps.exif_transpose(picture, in_place=True)
    if picture.mode.startswith(("I", "F")):  # as from a microscope
        values = np.asarray(picture, np.float32)
        finite = np.isfinite(values)
        values = np.where(finite, values, values[finite].min() if finite.any() else 0)
        if levels is None:
            return Decoded(b"", _levels(values))
        return Decoded(_on_scale(values, levels, side))
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((side, side))
    transparent = pale = False
    if picture.mode == "RGBA":
        shade, cover = np.moveaxis(np.asarray(picture.convert("LA")), -1, 0)
        transparent = bool(cover.min() < 255)
        pale = transparent and bool(cover[shade < PALE].sum() < 0.02 * cover.sum())
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, backdrop), picture)
    file = io.BytesIO()
    picture.convert("RGB").save(file, "PNG" if max(picture.size) <= 64 else "JPEG", quality=85)
    return Decoded(file.getvalue(), None, transparent, pale)


def drawn_levels(thumbnail: "Picture") -> Levels | None:
    """Return what black and white stand for, if this was a 16-bit picture."""
    if LEVELS_KEY not in thumbnail.info:
        return None
    low, high = map(float, thumbnail.info[LEVELS_KEY].split())
    return low, high


def _opened(name: str, content: bytes) -> "Picture":
    from PIL import Image, UnidentifiedImageError

    if "HEIF" not in Image.OPEN:
        from pi_heif import register_heif_opener

        register_heif_opener()
    try:
        picture = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError as error:
        raise InputError(f"{name} is damaged, or is not a picture.") from error
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name} is too large: the limit is {limits.MAX_IMAGE_PIXELS:,} pixels."
        ) from error
    limits.check_limit(name, picture.width * picture.height, limits.MAX_IMAGE_PIXELS, "pixels")
    return picture


def _levels(values: np.ndarray) -> Levels:
    """The darkest and the brightest that 3 by 3 pixels all reach, so that no hot pixel counts."""
    floor = ceiling = values
    for _ in range(2):
        for _ in range(min(2, len(floor) // 8)):  # fewer in a tiny picture, whose shapes are thin
            floor = np.minimum(floor[:-1], floor[1:])
            ceiling = np.maximum(ceiling[:-1], ceiling[1:])
        floor, ceiling = floor.T, ceiling.T
    low, high = sorted((float(ceiling.min()), float(floor.max())))
    return (low, high) if low < high else (low, max(low, float(np.quantile(values, 0.99))))


def _on_scale(values: np.ndarray, levels: Levels, side: int) -> bytes:
    from PIL import Image, PngImagePlugin

    low, high = levels
    picture = Image.fromarray(
        ((values.clip(low, high) - low) * (255 / (high - low))).round().astype(np.uint8)
    )
    picture.thumbnail((side, side))
    about, file = PngImagePlugin.PngInfo(), io.BytesIO()
    about.add_text(LEVELS_KEY, f"{low} {high}")
    picture.save(file, "PNG", pnginfo=about)
    return file.getvalue()
