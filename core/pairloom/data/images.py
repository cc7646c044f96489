"""The picture that goes with a row."""

import io

import numpy as np

from pairloom.data.cells import trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.readers.picture_matching import is_row_index
from pairloom.data.readers.thumbnails import Thumbnails
from pairloom.data.schema import FEATURE_ROLES, Role, Schema


def picture_name_column(dataset: Dataset) -> str | None:
    """Return the column that the pictures were matched by, or else that names the most of them."""
    if not dataset.images:
        return None
    if isinstance(dataset.images, Thumbnails) and dataset.images.column in dataset.table:
        return dataset.images.column
    names = set(dataset.images)
    sample = dataset.table.iloc[:: dataset.n_rows // 500 + 1]
    found = {name: len(names.intersection(trimmed(sample[name]).to_pylist())) for name in sample}
    return max(found, key=lambda name: (found[name], not is_row_index(name)), default=None)


def image_column(dataset: Dataset, schema: Schema) -> str | None:
    """Return the column that names the thumbnails, which may double as the id column."""
    return (schema.column(Role.IMAGE) or schema.id_column) if dataset.images else None


def compared_pictures(dataset: Dataset, schema: Schema) -> str | None:
    """Pictures are only shown, unless there is nothing else to compare rows by."""
    vectors = dataset.vectors is not None and schema.use_vectors
    return None if vectors or schema.columns(*FEATURE_ROLES) else image_column(dataset, schema)


def has_images(dataset: Dataset, schema: Schema) -> bool:
    return image_column(dataset, schema) is not None or dataset.image_shape is not None


def row_image(dataset: Dataset, schema: Schema, row: int) -> bytes | None:
    """Return a row's thumbnail, or its vector drawn as pixels, as PNG or JPEG."""
    if column := image_column(dataset, schema):
        return dataset.images.get(trimmed(dataset.table[column].iloc[[row]])[0].as_py())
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
