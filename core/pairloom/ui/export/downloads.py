"""What a project can hand over."""

from functools import partial
from typing import IO

import streamlit as st

from pairloom.exchange.bundle import write_bundle
from pairloom.exchange.folders import folders_caption, has_picture_files, write_folders
from pairloom.exchange.formats import FORMATS
from pairloom.exchange.pair_export import left_out, pair_frame, write_pairs
from pairloom.exchange.project_file import write_project
from pairloom.exchange.report import render_report
from pairloom.exchange.rows import export_clusters
from pairloom.project import Project
from pairloom.project.implied import asserted_pairs
from pairloom.project.library import SUFFIX
from pairloom.ui.export.files import download, row_downloads, stem
from pairloom.ui.frame import Visit
from pairloom.ui.palette import cluster_colour
from pairloom.ui.text import counted

PREVIEW_PAIRS = 6


def common_downloads(visit: Visit) -> None:
    snapshot, name = visit.project.snapshot(), stem(visit.project.name)
    asserted = asserted_pairs(snapshot)
    n_must = sum(pair.same for pair in asserted)
    rows, *pictures, pairs = st.columns(2 + has_picture_files(snapshot), border=True)
    with rows:
        _card(
            "Your rows, with their clusters",
            f"All {counted(len(snapshot.ids), 'row')} in their own order, each with its cluster, "
            "the cluster's name and a confidence.",
        )
        row_downloads(visit)
    for place in pictures:
        with place:
            _card("Your pictures, sorted", folders_caption(snapshot))
            download(
                visit,
                "Pictures in folders",
                f"{name}-folders.zip",
                lambda project, file: write_folders(project.snapshot(), file),
                type="primary",
                key="folders",
            )
    with pairs:
        _card(
            "Your pairs",
            f"{counted(n_must, 'must-link')} and "
            f"{counted(len(asserted) - n_must, 'cannot-link')}, by row id, with authors and "
            "notes. Labels, moves and locks count as the pairs that they imply. "
            + " ".join(left_out(snapshot, "csv")),
        )
        download(
            visit,
            "Pairs CSV",
            f"{name}-pairs.csv",
            partial(write_pairs, format="csv"),
            key="pairs",
        )

    report, clusters, project = st.columns(3, border=True)
    with report:
        _card("Report", "Maps, clusters and methods on one page. Opens offline.")
        download(visit, "Report", f"{name}-report.html", _write_report, key="report")
    with clusters:
        _card("Table of clusters", "Names and sizes. Import it to carry the names elsewhere.")
        download(visit, "Clusters CSV", f"{name}-clusters.csv", export_clusters, key="clusters")
    with project:
        _card("Whole project", "Data, pairs and history, to open on another computer.")
        download(visit, "Project file", name + SUFFIX, write_project, key="project")


@st.fragment
def other_formats(visit: Visit) -> None:
    snapshot, name = visit.project.snapshot(), stem(visit.project.name)
    choice, preview = st.columns([2, 3], gap="medium")
    with choice:
        chosen = st.selectbox("Format", FORMATS, 1, lambda key: FORMATS[key].title)
        format = FORMATS[chosen]
        by_row = format.base is not None
        st.caption(
            f"Read by {format.read_by}. "
            + (
                f"Rows are counted from {format.base}, so the ZIP adds their ids and features."
                if by_row
                else "The ZIP adds the clusters, names and locks, and can be imported as one file."
            )
        )
        asserted = asserted_pairs(snapshot)
        first = pair_frame(asserted[:PREVIEW_PAIRS])
        files = format.write(first, snapshot.ids if by_row else snapshot.ids[:3])
        with st.container(horizontal=True, gap="xsmall"):
            download(
                visit,
                "ZIP",
                f"{name}-{chosen}.zip",
                lambda project, file: write_bundle(project, chosen, file),
                key="bundle",
            )
            if len(files) == 1:
                file_name = f"{name}-{chosen}-{next(iter(files))}"
                download(
                    visit, "Pairs only", file_name, partial(write_pairs, format=chosen), key="bare"
                )
        for note in left_out(snapshot, chosen):
            st.caption(note)
    if not asserted:
        preview.caption("There are no pairs to preview yet. Link some rows on the map.")
        return
    shortened = len(asserted) > PREVIEW_PAIRS or chosen == "cognitivefactory"
    columns = preview.expander("See how the file looks", type="compact").columns(len(files))
    for column, (file_name, content) in zip(columns, files.items(), strict=True):
        column.caption(f"Preview of {file_name}{', shortened' if shortened else ''}")
        column.code(content.decode(), language=None, wrap_lines=file_name.endswith(".json"))


def _card(title: str, blurb: str) -> None:
    with st.container(gap="xxsmall", height="stretch"):
        st.markdown(f"**{title}**")
        st.caption(blurb)


def _write_report(project: Project, file: IO[bytes]) -> None:
    file.write(render_report(project, cluster_colour).encode())
