"""Simple features for pictures that came without vectors: shades, colours and edges."""

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from pairloom.data.cells import column_text
from pairloom.data.dataset import Dataset
from pairloom.data.features.fitted import Fitted
from pairloom.data.readers.picture_decoding import Levels, drawn_levels
from pairloom.errors import InputError
from pairloom.numeric.blocks import row_blocks
from pairloom.numeric.progress import Progress

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

SIDE, DIRECTIONS = 32, 8
STRONG_EDGES = 3.0
"""About the length of the edge histograms of a picture that is busy, and rich in contrast."""


@dataclass(frozen=True)
class Pictures:
    column: str
    levels: Levels | None
    """One scale for the 16-bit pictures, which may have come in sets with a scale each."""

    def encode(self, dataset: Dataset, progress: Progress | None = None) -> np.ndarray:
        need_pictures(dataset, bool(dataset.images))
        names = column_text(dataset, self.column)
        blocks = []
        for rows in row_blocks(len(names), SIDE * SIDE * 3):
            if progress:
                progress(rows.start / len(names), "Looking at the pictures")
            pixels = [_pixels(dataset.images.get(name), self.levels) for name in names[rows]]
            blocks.append(describe(np.stack(pixels), measured=self.levels is not None))
        return np.vstack(blocks)


def fit_pictures(dataset: Dataset, column: str, progress: Progress) -> Fitted:
    sample = list(dataset.images)[:: len(dataset.images) // 200 + 1]
    scales = list(filter(None, (drawn_levels(_opened(dataset.images[name])) for name in sample)))
    encoder = Pictures(column, (float(np.min(scales)), float(np.max(scales))) if scales else None)
    matrix = encoder.encode(dataset, progress)
    report = ["Compared the pictures by their shades, colours and edges, not by what they depict."]
    return Fitted(
        matrix, [f"picture {index + 1}" for index in range(matrix.shape[1])], report, encoder
    )


def need_pictures(dataset: Dataset, has_some: bool) -> None:
    if not has_some:
        raise InputError(f"{dataset.name} came without pictures, which the clusters are based on.")


def describe(pixels: np.ndarray, measured: bool = False) -> np.ndarray:
    """Turn (n, SIDE, SIDE, 3) YCbCr pixels into coarse shades, colours and edge histograms.

    Contrast is an accident of lighting, and is evened out, unless the shades were `measured`.
    """
    pixels = pixels.astype(np.float32) / 255
    shade = pixels[..., 0]
    down, across = np.gradient(shade, axis=(1, 2))
    direction = np.round(np.arctan2(down, across) * (DIRECTIONS / np.pi)).astype(int) % DIRECTIONS
    edges = np.hypot(down, across)[..., None] * (direction[..., None] == np.arange(DIRECTIONS))
    edges = np.sqrt(_pooled(edges, 8))
    edges /= STRONG_EDGES if measured else np.linalg.norm(edges, axis=1, keepdims=True) + 1e-6
    return np.hstack([_pooled(pixels[..., :1], 16) / 16, _pooled(pixels[..., 1:], 4) / 4, edges])


def _pooled(pixels: np.ndarray, cells: int) -> np.ndarray:
    size = SIDE // cells
    return (
        pixels.reshape(len(pixels), cells, size, cells, size, -1)
        .mean(axis=(2, 4))
        .reshape(len(pixels), -1)
    )


def _opened(content: bytes) -> "Picture":
    from PIL import Image

    return Image.open(io.BytesIO(content), formats=("PNG", "JPEG"))


def _pixels(content: bytes | None, levels: Levels | None) -> np.ndarray:
    from PIL.Image import Resampling

    if content is None:
        return np.full((SIDE, SIDE, 3), 128, np.float32)
    picture = _opened(content)
    pixels = np.array(
        picture.convert("YCbCr").resize((SIDE, SIDE), Resampling.BILINEAR), np.float32
    )
    if levels and (drawn := drawn_levels(picture)):
        low, high = (np.array(drawn) - levels[0]) / (levels[1] - levels[0])
        pixels[..., 0] = 255 * low + pixels[..., 0] * (high - low)
    return pixels
