"""A glance at a dataset: its size, first rows and pictures, and what was done to it."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pairloom.data import Dataset, Schema, has_images, row_image
from pairloom.data.wording import counted
from pairloom.numeric.progress import Progress
from pairloom.ui.markup import join, tag
from pairloom.ui.row_html import image_source
from pairloom.ui.text import for_browser, plain

SHOWN_ROWS, SHOWN_COLUMNS = 100, 100


def styles() -> None:
    st.html(Path(__file__).with_name("home.css"))


def heading(dataset: Dataset) -> None:
    parts = [counted(dataset.n_rows, "row"), counted(len(dataset.table.columns), "column")]
    if dataset.vectors is not None:
        kind = "pixels" if dataset.image_shape else "numbers in each vector"
        kind = "genes" if dataset.genes else kind
        parts.append(f"{dataset.vectors.shape[1]:,} {kind}")
    if dataset.images:
        parts.append(counted(len(dataset.images), "picture"))
    st.html(f'<div class="data-title"><h2>{escape(dataset.name)}</h2>{" · ".join(parts)}</div>')


def first_rows(dataset: Dataset, schema: Schema) -> None:
    if has_images(dataset, schema):
        st.html(f'<div class="picture-strip">{pictures(dataset, schema, 14)}</div>')
    table = dataset.table.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS]
    if len(table.columns):
        st.dataframe(table, hide_index=True, height=min(len(table) * 28 + 37, 236), row_height=28)


def pictures(dataset: Dataset, schema: Schema, count: int) -> str:
    """Return the first rows' pictures as HTML."""
    found = filter(
        None, (row_image(dataset, schema, row) for row in range(min(count, dataset.n_rows)))
    )
    return join(tag("img", src=image_source(picture), alt="") for picture in found)


def report(lines: Iterable[str]) -> None:
    items = "".join(f"<li>{escape(for_browser(line))}</li>" for line in lines)
    st.html(f'<ul class="data-report" data-testid="data-report">{items}</ul>')


def progress_bar() -> Progress:
    """Make room for a bar that appears once there is progress to report, and a way to stop.

    Any click ends the script at its next report. What a model has read by then is not read again.
    """
    row = st.container(horizontal=True, vertical_alignment="bottom")
    bars: list[DeltaGenerator] = []

    def show(share: float, words: str) -> None:
        if not bars:
            bars.append(row.empty())
            row.button("Stop", help="You can start again whenever you like.")
        bars[0].progress(min(share, 1.0), plain(words))

    return show
