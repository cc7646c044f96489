"""What looking inside a cluster costs a library."""

import io
from contextlib import closing

import numpy as np
import pandas as pd
from PIL import Image

from pairloom.data import Dataset, Role, Schema, row_image
from pairloom.project import Library
from pairloom.project.inside import look_inside


def pictured(library):
    """Four clusters of ten rows, each row with a picture of its own."""

    def picture(shade):
        Image.new("L", (4, 4), shade).save(file := io.BytesIO(), "PNG")
        return file.getvalue()

    rows = np.arange(40)
    table = pd.DataFrame({"file": [f"{row}.png" for row in rows], "x": rows // 10 * 100.0 + rows})
    dataset = Dataset("shades", table, images={f"{row}.png": picture(int(row)) for row in rows})
    return library.create(dataset, Schema({"file": Role.IMAGE, "x": Role.NUMBER}), 4)


def test_a_cluster_takes_only_its_own_pictures(home):
    with closing(Library(home)) as library:
        whole = pictured(library)
        now = whole.snapshot()
        rows = now.members(cluster := now.clusters[1])
        inner = look_inside(library, whole, [cluster])
        assert len(inner.dataset.images) == len(rows) < 40
        for place, row in enumerate(rows):
            wanted = whole.dataset.images[f"{row}.png"]
            assert row_image(inner.dataset, inner.schema, place) == wanted


def test_looking_inside_does_not_use_up_a_demo_visitors_projects(home):
    with closing(Library(home, max_projects=2)) as library:
        whole = pictured(library)
        for cluster in whole.snapshot().clusters:
            look_inside(library, whole, [cluster])
        pictured(library)
        assert len(library.recent()) == 2
