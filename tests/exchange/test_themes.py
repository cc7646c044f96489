import io

import pandas as pd
import pytest

from pairloom.exchange.report import render_report
from pairloom.exchange.rows import export_clusters, export_rows
from pairloom.insight.suggested_names import suggested_names
from pairloom.insight.themes import suggest_themes
from pairloom.project import Commands

READERS = {
    "csv": pd.read_csv,
    "xlsx": lambda file: pd.read_excel(file, engine="openpyxl"),
    "parquet": pd.read_parquet,
}


def table_of(export, project, kind="csv"):
    export(project, file := io.BytesIO(), kind)
    return READERS[kind](io.BytesIO(file.getvalue())).replace("", None)


def themed(project):
    do, (first, second, _) = Commands(project, "ann"), project.snapshot().clusters
    do.set_themes({first: "Near <b>", second: "Near <b>"})
    do.describe(first, "Close to\nthe origin")
    return project.snapshot()


def test_suggestions_are_never_exported(blobs, project_of):
    project = project_of(blobs)
    assert suggested_names(project.snapshot())
    assert suggest_themes(project.snapshot(), 2)
    rows, clusters = table_of(export_rows, project), table_of(export_clusters, project)
    assert list(rows)[len(blobs.columns) :] == ["cluster", "cluster_name", "confidence"]
    assert rows.cluster_name.str.fullmatch(r"Cluster \d").all()
    assert clusters.name.isna().all()
    assert not {"theme", "description"} & set(clusters)


@pytest.mark.parametrize("kind", READERS)
def test_rows_get_their_theme_and_a_column_of_that_name_is_kept(blobs, project_of, kind):
    project = project_of(blobs.assign(theme="mine"))
    now = themed(project)
    rows = table_of(export_rows, project, kind)
    assert rows.theme.fillna("").tolist() == [now.themes.get(each, "") for each in now.labels]
    assert set(rows.theme_original) == {"mine"}


def test_themes_and_descriptions_travel_in_a_bundle_and_are_reported(
    blobs, project_of, exported, import_into
):
    project, other = project_of(blobs), project_of(blobs[::-1])
    now = themed(project)
    import_into(other, exported(project, "csv", bundle=True))
    assert (other.snapshot().themes, other.snapshot().descriptions) == (
        now.themes,
        now.descriptions,
    )
    assert table_of(export_clusters, other).description[0] == "Close to\nthe origin"
    report = render_report(other, lambda cluster: "#000")
    assert report.count("Near &lt;b&gt;") == 3
    assert "Close to\nthe origin" in report


def test_suggested_themes_join_neighbours_and_leave_given_themes_alone(project_of):
    x = pd.Series([0, 8, 100, 108, 200, 208]).repeat(10) + [0.1 * step for step in range(10)] * 6
    project = project_of(pd.DataFrame({"x": x, "y": x}), n_clusters=6)
    clusters = project.snapshot().labels[::10].reshape(3, 2).tolist()
    themes = suggest_themes(project.snapshot(), 3)
    assert sorted(sorted(theme.clusters) for theme in themes) == sorted(map(sorted, clusters))
    assert len({theme.name for theme in themes}) == 3
    Commands(project, "ann").set_themes(dict.fromkeys(clusters[0], "Mine"))
    rest = suggest_themes(project.snapshot(), 3)
    assert sorted(sorted(theme.clusters) for theme in rest) == sorted(map(sorted, clusters[1:]))
