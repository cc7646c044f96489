"""Work that an export once left behind."""

from contextlib import closing
from dataclasses import replace

import pandas as pd

from pairloom.cli import main
from pairloom.data import Dataset, Role, Schema, guess_schema, read_dataset
from pairloom.exchange.report import render_report
from pairloom.exchange.rows import export_rows
from pairloom.exchange.saved_clusters import read_saved, write_saved
from pairloom.project import Commands, Library
from pairloom.project.changes import Mark
from pairloom.project.describing import MAX_DESCRIPTION
from pairloom.project.inside import look_inside
from pairloom.project.restoring import SavedClusters
from pairloom.project.shaping import MAX_NAME


def test_a_bundle_keeps_joined_names_and_descriptions_whole(blobs, project_of):
    name, description = " + ".join(["a" * MAX_NAME, "b" * MAX_NAME]), "c" * 2 * MAX_DESCRIPTION
    saved = SavedClusters.from_clustering(project_of(blobs).snapshot())
    saved = replace(saved, marks=[Mark(0, name, description=description)])
    assert read_saved(write_saved(saved).decode()).marks == saved.marks


def test_the_report_keeps_the_verdict_on_codes_that_are_in_use(blobs, project_of):
    project = project_of(blobs.assign(u=blobs.x, v=blobs.y), u=Role.MAP_X, v=Role.MAP_Y)
    result = {"verdict": "The codes win.", "method": "", "notes": [], "scores": []}
    keys = {"data_key": "before the codes", "recoded_keys": [project.source.key]}
    project.put_result("encoder", result | keys)
    assert "The codes win." in render_report(project, lambda cluster: "#000")


def test_a_project_exported_by_its_path_has_the_work_done_inside(blobs, home, tmp_path):
    with closing(Library(home)) as library:
        schema = Schema({"id": Role.ID, "x": Role.NUMBER, "y": Role.NUMBER})
        whole = library.create(Dataset("blobs", blobs), schema, 3)
        inner = look_inside(library, whole, whole.snapshot().clusters[:1])
        Commands(inner, "ann").label([0], "wrens")
    out = tmp_path / "clusters.csv"
    assert main(["export", str(whole.path), "--format", "clusters", "--out", str(out)]) == 0
    assert "wrens" in pd.read_csv(out)["name"].tolist()


def test_exported_themes_are_not_compared_when_the_file_is_opened_again(
    blobs, project_of, tmp_path
):
    project = project_of(blobs.assign(site=["north", "south"] * 30))
    Commands(project, "ann").set_themes({0: "small", 1: "small", 2: "large"})
    with (path := tmp_path / "rows.csv").open("wb") as file:
        export_rows(project, file, "csv")
    roles = guess_schema(read_dataset(path)).roles
    assert (roles["theme"], roles["site"]) == (Role.DISPLAY, Role.CATEGORY)
