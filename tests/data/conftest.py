import io
import zipfile

import numpy as np
import pytest
from PIL import Image

from pairloom.data import read_dataset


@pytest.fixture
def read(tmp_path):
    """Write text or bytes to a file, and read it as a dataset."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_dataset(path, **options)

    return read


@pytest.fixture
def png():
    def png(shade, size=(8, 8)):
        file = io.BytesIO()
        Image.fromarray(np.full(size, shade, np.uint8)).save(file, "PNG")
        return file.getvalue()

    return png


@pytest.fixture
def make_zip(tmp_path):
    def make_zip(files, name="pictures.zip"):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for entry, content in files.items():
                archive.writestr(entry, content)
        return tmp_path / name

    return make_zip
