"""Pictures leave as folders, from Python and from the command line."""

import zipfile

from PIL import Image

import pairloom
from pairloom.cli import main


def test_a_zip_or_a_new_folder_is_written_by_the_ending(tmp_path, capsys):
    (given := tmp_path / "pictures").mkdir()
    for index, shade in enumerate([0, 9, 20, 230, 240, 255]):
        Image.new("L", (16, 16), shade).save(given / f"{index}.png")
    with pairloom.open(given, clusters=2) as project:
        project.name(project.rows()["cluster"].iloc[0], "dark")
        project.export("folders", tmp_path / "sorted")
    assert (tmp_path / "sorted/dark/1.png").read_bytes() == (given / "1.png").read_bytes()
    out = tmp_path / "sorted.zip"
    assert main(["export", project.path.stem, "--format", "folders", "--out", str(out)]) == 0
    assert "dark/1.png" in zipfile.ZipFile(out).namelist()
    assert "original files" in capsys.readouterr().err
