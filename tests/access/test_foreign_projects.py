"""A project file that a visitor brings chooses nothing on a shared server."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pairloom.data import Dataset, Role, Schema, guess_schema, read_dataset
from pairloom.data.models import catalogue, running
from pairloom.data.picture_files import original_of
from pairloom.encode.labels import Labels
from pairloom.encode.study import Plan
from pairloom.project import Library, Project, jobs
from pairloom.ui.encoder import work


@pytest.mark.parametrize("own_disk", [True, False])
def test_picture_paths_are_followed_only_on_the_owners_disk(home, tmp_path, own_disk):
    (folder := tmp_path / "pictures").mkdir()
    for shade in range(4):
        noise = np.random.default_rng(shade).integers(0, 255, (8, 8), np.uint8)
        Image.fromarray(noise).save(folder / f"{shade}.png")
    with closing(Library(home)) as library:
        dataset = read_dataset(folder)
        library.create(dataset, guess_schema(dataset), 2).save_copy(copy := tmp_path / "copy")
        images = library.adopt(copy, own_disk).dataset.images
        file, content = original_of(images, "0.png")
        assert len(images) == 4
        assert content == (folder / "0.png").read_bytes() if own_disk else file is None


def test_the_encoder_gets_no_worker_to_load_a_model_that_is_not_offered(monkeypatch):
    def network(texts):
        return np.random.default_rng(0).normal(size=(len(texts), 4))

    monkeypatch.setattr(running, "_load", lambda *_: (network, "1"))
    table = pd.DataFrame({"title": [f"row {n}" for n in range(12)], "kind": ["a", "b"] * 6})
    schema = replace(Schema(dict.fromkeys(table, Role.TEXT)), text_model="some/model")
    project = Project.in_memory(Dataset("notes", table.astype("str")), schema, 2)
    project.snapshot()

    monkeypatch.setattr(catalogue, "_serving_others", True)
    monkeypatch.setattr(jobs, "submit", lambda *_: pytest.fail("A worker was started."))
    labels = Labels.from_codes("kind", np.arange(12) % 2, ["a", "b"])
    with pytest.raises(catalogue.ModelError, match="does not offer"):
        work.start(project, None, Plan("general", {}, labels))
