"""By whatever way a project file comes in, it leads to no computer that the user has not named."""

import json
import os
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

import pairloom
from pairloom.api.loading import Columns
from pairloom.cli import main
from pairloom.data import load_example, read_dataset
from pairloom.data.models.catalogue import Model, ModelError
from pairloom.data.models.hub import check_name
from pairloom.data.network_shares import may_visit
from pairloom.data.picture_files import original_of
from pairloom.data.readers.folders import Folder
from pairloom.project.store import Store
from pairloom.project.versions import PICTURE_FILES

SPELLINGS = [
    r"\\elsewhere\share\0.png",
    "//elsewhere/share/0.png",
    r"\\?\UNC\elsewhere\share\0.png",
    r"\??\UNC\elsewhere\share\0.png",
    "/./??/UNC/elsewhere/share/0.png",
]


@pytest.fixture
def visits(monkeypatch):
    """The paths on `elsewhere` that were looked at. None reaches the system."""
    seen, stat = [], os.stat

    def watched(path, *args, **kwargs):
        if "elsewhere" in str(path):
            seen.append(str(path))
            raise FileNotFoundError(path)
        return stat(path, *args, **kwargs)

    monkeypatch.setattr(os, "stat", watched)
    return seen


@pytest.fixture
def pictures(tmp_path):
    (folder := tmp_path / "pictures").mkdir()
    for shade in range(len(SPELLINGS) + 1):
        picture = Image.new("L", (8, 8), 40 * shade)
        picture.putpixel((shade, 0), 255)
        picture.save(folder / f"{shade}.png")
    return folder


def test_no_way_in_follows_a_network_path(home, tmp_path, pictures, visits):
    with pairloom.open(pictures, clusters=2) as project:
        project.export("project", sent := tmp_path / "sent.pairloom")
    with closing(Store.open(sent)) as store:
        about = store.versions()[1]
        files = json.loads(store.read_part(about["parts"][PICTURE_FILES]))
        for file, path in zip(files.values(), SPELLINGS, strict=False):
            file[2] = path
        about["parts"][PICTURE_FILES] = store.write_part(json.dumps(files).encode())
        store.put_version(1, about)
    dropped_in = shutil.copy(sent, home / "projects")

    for way, path in enumerate([sent, dropped_in]):
        main(["export", str(path), "--format", "folders", "--out", str(tmp_path / f"{way}a.zip")])
        with pairloom.open(path) as project:
            project.export("folders", tmp_path / f"{way}b.zip")
    assert visits == []
    for export in ("0a", "0b", "1a", "1b"):
        with zipfile.ZipFile(tmp_path / f"{export}.zip") as archive:
            small = sorted("small copy" in name for name in archive.namelist())
        assert small == [False, *[True] * len(SPELLINGS)]


def test_pictures_that_the_user_gave_from_a_share_are_looked_for_there(
    pictures, visits, monkeypatch
):
    monkeypatch.setattr(Folder, "path", lambda _, name: Path("//elsewhere/share", name))
    original_of(read_dataset(pictures).images, "0.png")
    assert list(map(Path, visits)) == [Path(SPELLINGS[1])]
    assert may_visit(r"\\ELSEWHERE\share\more\1.png") and not may_visit("//elsewhere/other/0.png")


def test_a_models_folder_on_a_share_is_looked_for_only_once_the_user_has_named_it(visits):
    model = Model(folder := "//elsewhere/share/model", folder)
    with pytest.raises(ModelError):
        check_name(model)
    assert visits == []
    Columns(text_model=folder).schema(load_example("wine")[0])
    with pytest.raises(ModelError):
        check_name(model)
    assert len(visits) == 1
