"""The first screen."""

from functools import cache
from html import escape

import streamlit as st

from pairloom.data import EXAMPLES, Role, has_images, load_example
from pairloom.errors import InputError
from pairloom.ui.frame import Visit, go
from pairloom.ui.goal import GOALS, set_goal
from pairloom.ui.home import preview
from pairloom.ui.home.confirm import confirm_upload
from pairloom.ui.home.recent import recent_projects
from pairloom.ui.home.story import story_card
from pairloom.ui.home.upload import Upload, uploader
from pairloom.ui.state import remember
from pairloom.ui.text import plain

PITCH = """
<h1>Clusters that follow your judgement</h1>
<p>See your data as a map. Click two points to say that they belong together, or apart,
and watch the clusters rearrange around what you know.</p>
"""
STEPS = """
<ol class="steps">
<li><b>Look</b>Every row is a point. Similar rows lie close and share a colour.</li>
<li><b>Teach</b>Link points yourself, or answer the questions that matter most.</li>
<li><b>Hand over</b>Name the clusters. Download the rows, your pairs or a report.</li>
</ol>
"""
FORMATS = (
    "Excel, CSV, Parquet or another table, a ZIP of pictures, single cells (.h5ad), NumPy arrays, "
    "or a saved project. Related files can be dropped together."
)


def home_page(visit: Visit) -> None:
    preview.styles()
    if name := st.query_params.get("example"):
        del st.query_params["example"]  # or the browser's Back button would make another project
        _open_example(visit, name)
    upload = remember("upload", Upload)
    if upload.paths and not visit.demo:
        confirm_upload(visit, upload)
        return
    with st.container():
        with st.container(key="hero", horizontal=True, vertical_alignment="center", gap="medium"):
            st.html(f'<div class="hero">{PITCH}</div>')
            chosen = story_card()
        if chosen:
            _open_example(visit, chosen)
        others = [name for name in EXAMPLES if name not in GOALS]
        with st.container(key="cards"):
            places = st.columns([1.0] * len(others) + [1.25] * (not visit.demo))
        for place, name in zip(places, others, strict=False):
            with place:
                clicked = _example_card(name)
            if clicked:
                _open_example(visit, name)
        if not visit.demo:
            with places[-1], st.container(key="card-upload", border=True, height="stretch"):
                uploader(upload, "Your data", "collapsed")
                st.html(f'<div class="card-text"><h3>Your own data</h3><p>{FORMATS}</p></div>')
        if upload.problem:
            st.error(plain(upload.problem), icon=":material/error:")
        if listings := visit.library.recent():
            recent_projects(visit, listings)
        else:
            st.html(STEPS)


def _open_example(visit: Visit, name: str) -> None:
    try:
        project = visit.library.create(*load_example(name), EXAMPLES[name].n_clusters)
        set_goal(project, name)
    except InputError as error:
        st.error(plain(error), icon=":material/error:")
    else:
        go("map", project)


def _example_card(name: str) -> bool:
    example = EXAMPLES[name]
    with st.container(key=f"card-{name}", border=True, height="stretch"):
        st.html(_glimpse(name))
        st.html(f'<div class="card-text"><h3>{example.title}</h3><p>{example.blurb}</p></div>')
        st.space("stretch")
        return st.button("Try this example", key=f"example-{name}", width="stretch")


@cache
def _glimpse(name: str) -> str:
    """Show a few of the example's own rows."""
    dataset, schema = load_example(name)
    if has_images(dataset, schema):
        return f'<div class="glimpse digits">{preview.pictures(dataset, schema, 39)}</div>'
    if column := schema.column(Role.TEXT):
        short = dataset.table[dataset.table[column].str.len() < 42]
        texts = short.drop_duplicates(schema.label_column)[column]
        bubbles = "".join(f"<span>{escape(text)}</span>" for text in texts[:3])
        return f'<div class="glimpse bubbles">{bubbles}</div>'
    return f'<div class="glimpse">{dataset.table.iloc[:3, :4].to_html(index=False, border=0)}</div>'
