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
from pairloom.project.derived import Layout
from pairloom.project.implied import asserted_pairs
from pairloom.project.library import SUFFIX
from pairloom.ui.export.files import download, from_project, row_downloads, stem, takes_long
from pairloom.ui.frame import Visit
from pairloom.ui.palette import cluster_colour
from pairloom.ui.text import counted

PREVIEW_PAIRS = 6
QUICK_DRAWN_ROWS = 2000  # the report and the folders do more for each row than a table does


def common_downloads(visit: Visit) -> None:
    snapshot, name = visit.project.snapshot(), stem(visit.project.name)
    asserted = asserted_pairs(snapshot)
    made = partial(from_project, visit, long=takes_long(snapshot))
    drawn = partial(made, long=True) if len(snapshot.ids) > QUICK_DRAWN_ROWS else made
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
                "Pictures in folders",
                f"{name}-folders.zip",
                drawn(_write_folders),
                type="primary",
                key="folders",
            )
    with pairs:
        _card(
            "Your pairs",
            f"{counted(n_must, 'must-link')} and "
            f"{counted(len(asserted) - n_must, 'cannot-link')}, by row id, with authors and "
            "notes. Labels, moves and sign-offs count as the pairs that they imply. "
            + " ".join(left_out(snapshot, "csv")),
        )
        download(
            "Pairs CSV",
            f"{name}-pairs.csv",
            made(partial(write_pairs, format="csv")),
            key="pairs",
        )

    report, clusters, project = st.columns(3, border=True)
    with report:
        _card("Report", "Maps, clusters and methods on one page. Opens offline.")

        def write_report(file: IO[bytes]) -> None:
            drawn(partial(_write_report, visit.project.layout()))(file)  # or a worker draws its own

        download("Report", f"{name}-report.html", write_report, key="report")
    with clusters:
        _card("Table of clusters", "Names and sizes. Import it to carry the names elsewhere.")
        download("Clusters CSV", f"{name}-clusters.csv", made(export_clusters), key="clusters")
    with project:
        _card("Whole project", "Data, pairs and history, to open on another computer.")
        copy = from_project(visit, write_project, long=False)  # SQLite's work, not Python's
        download("Project file", name + SUFFIX, copy, key="project")


@st.fragment
def other_formats(visit: Visit) -> None:
    snapshot, name = visit.project.snapshot(), stem(visit.project.name)
    made = partial(from_project, visit, long=takes_long(snapshot))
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
                else "The ZIP adds the clusters, names and sign-offs, and imports as one file."
            )
        )
        asserted = asserted_pairs(snapshot)
        first = pair_frame(asserted[:PREVIEW_PAIRS])
        files = format.write(first, snapshot.ids if by_row else snapshot.ids[:3])
        with st.container(horizontal=True, gap="xsmall"):
            download(
                "ZIP",
                f"{name}-{chosen}.zip",
                made(partial(_write_bundle, chosen)),
                key="bundle",
            )
            if len(files) == 1:
                file_name = f"{name}-{chosen}-{next(iter(files))}"
                write = made(partial(write_pairs, format=chosen))
                download("Pairs only", file_name, write, key="bare")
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


def _write_folders(project: Project, file: IO[bytes]) -> None:
    write_folders(project.snapshot(), file)


def _write_bundle(format: str, project: Project, file: IO[bytes]) -> None:
    write_bundle(project, format, file)


def _write_report(layout: Layout, project: Project, file: IO[bytes]) -> None:
    file.write(render_report(project, cluster_colour, layout).encode())
