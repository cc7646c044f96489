"""The picture that goes with a row."""

import io

import numpy as np

from pairloom.data.dataset import Dataset
from pairloom.data.schema import Role, Schema


def has_images(dataset: Dataset, schema: Schema) -> bool:
    named = bool(dataset.images) and schema.column(Role.IMAGE) is not None
    return named or dataset.image_shape is not None


def row_image(dataset: Dataset, schema: Schema, row: int) -> bytes | None:
    """Return a row's thumbnail, or its vector drawn as pixels, as PNG or JPEG."""
    if (column := schema.column(Role.IMAGE)) is not None and dataset.images:
        return dataset.images.get(str(dataset.table[column].iloc[row]).strip())
    if dataset.image_shape is None or not isinstance(dataset.vectors, np.ndarray):
        return None
    from PIL import Image

    sample = dataset.vectors[:: dataset.n_rows // 50 + 1]
    low, high = float(np.nanmin(sample)), float(np.nanmax(sample))
    pixels = np.nan_to_num((dataset.vectors[row].astype(np.float64) - low) / (high - low or 1))
    picture = Image.fromarray(
        (pixels.clip(0, 1) * 255).round().astype(np.uint8).reshape(dataset.image_shape)
    )
    zoom = max(1, 64 // max(picture.size))  # browsers would blur so few pixels
    picture = picture.resize(
        (picture.width * zoom, picture.height * zoom), Image.Resampling.NEAREST
    )
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()
