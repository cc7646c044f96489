"""Pictures come back as one folder for each cluster."""

import io
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pairloom.data import Role, Schema, guess_schema, read_dataset
from pairloom.errors import InputError
from pairloom.exchange.folders import folders_caption, save_folders, write_folders
from pairloom.project import Commands, Library

FILES = ["a/1.tif", "a/2.jpg", "b/1.tif", "b/4.bmp", "b/5.png", "b/É.png"]


@pytest.fixture
def pictures(tmp_path):
    for shade, name in enumerate(FILES):
        (path := tmp_path / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        noise = np.random.default_rng(shade).integers(0, 40, (200, 220, 3), np.uint8)
        Image.fromarray(noise + 40 * shade).save(path)
    return tmp_path / "pictures"


@pytest.fixture
def named(home):
    """Store a project, name its clusters by their files, and open it afresh."""

    def named(source, names):
        dataset = read_dataset(source)
        project = library.create(dataset, guess_schema(dataset), 2)
        for name, files in names.items():
            Commands(project, "Ann").label(project.snapshot().rows_of(files), name)
        library.close()
        return library.open(project.id)

    with closing(Library(home)) as library:
        yield named


def exported(project):
    write_folders(project.snapshot(), file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("zipped", [False, True])
def test_the_originals_come_back_under_their_own_names(pictures, named, tmp_path, zipped):
    source = Path(shutil.make_archive(tmp_path / "up", "zip", pictures)) if zipped else pictures
    project = named(source, {"Dark": FILES[:3], "Pale": FILES[3:]})
    if zipped:
        source.unlink()
    paths = ["Dark/1.tif", "Dark/2.jpg", "Dark/1 (2).tif", "Pale/4.bmp", "Pale/5.png", "Pale/É.png"]
    expected = {to: (pictures / name).read_bytes() for to, name in zip(paths, FILES, strict=True)}
    assert exported(project) == expected
    assert ("your ZIP" if zipped else "their folder") in folders_caption(project.snapshot())

    (tmp_path / "table.csv").write_text("\n".join(["image", *FILES]), "utf-8")
    table = read_dataset(tmp_path / "table.csv")
    Commands(project, "Ann").replace(table, Schema({"image": Role.IMAGE}))
    save_folders(project.snapshot(), tmp_path / "out")
    assert {path: (tmp_path / "out" / path).read_bytes() for path in paths} == expected
    with pytest.raises(InputError, match="already there"):
        save_folders(project.snapshot(), pictures)


def test_any_name_makes_a_folder_of_its_own_inside_the_export(pictures, named):
    names = ["../../up", "a/b", "A:b", "con.", "..", "語" * 60]
    project = named(pictures, {name: [file] for name, file in zip(names, FILES, strict=True)})
    folders = [path.rpartition("/")[0] for path in exported(project)]
    assert folders == ["_.._up", "a_b", "A_b (2)", "_con", "_", "語" * 33]


def test_a_file_that_has_gone_or_changed_gives_a_copy_that_says_so(pictures, named):
    project = named(pictures, {"All": FILES})
    (pictures / "a/2.jpg").unlink()
    (pictures / "b/4.bmp").write_bytes(b"something else, and private")
    files = exported(project)
    assert files["All/2 (small copy).jpg"] == project.dataset.images["a/2.jpg"]
    assert files["All/4 (small copy).jpg"] == project.dataset.images["b/4.bmp"]
    assert "small copy is left of 1 picture" in folders_caption(project.snapshot())
