"""Pairs that were not clicked: from a file, or from a column. Both are previewed first."""

from dataclasses import dataclass, field

import pandas as pd
import streamlit as st

from pairloom.data import Role
from pairloom.errors import InputError
from pairloom.exchange.formats import FORMATS
from pairloom.exchange.formats.pair_file import PairFile
from pairloom.exchange.from_column import links_from_column
from pairloom.exchange.importing import (
    Import,
    IndexBaseError,
    draft_of,
    first_row,
    joined,
    match,
    possible_bases,
    read_pairs,
)
from pairloom.exchange.row_order import RowOrderError
from pairloom.project import Kind, Link, Name
from pairloom.project.changes import Amend, Mark
from pairloom.project.source import Source
from pairloom.ui.export.files import table_height
from pairloom.ui.frame import Visit, go
from pairloom.ui.home.upload import Upload, uploader
from pairloom.ui.state import remember
from pairloom.ui.text import counted, plain

PREVIEW_PAIRS = 1000
MEANINGS = {
    False: "Replicates: rows with the same value belong together",
    True: "Known labels: also, rows with different values belong apart",
}


@dataclass
class Form:
    upload: Upload = field(default_factory=Upload)
    """Its key is part of the widgets' keys, so discarding it also empties them."""
    files: dict[str, list[PairFile]] = field(default_factory=dict)
    outcome: str = ""
    conflicts: int = 0

    def read(self) -> list[PairFile]:
        """The uploaded files, read once."""
        if self.upload.problem:
            raise InputError(self.upload.problem)
        if self.upload.key not in self.files:
            found = [file for path in self.upload.paths for file in read_pairs(path)]
            self.files = {self.upload.key: found}
        return self.files[self.upload.key]


@st.fragment
def import_pairs(visit: Visit) -> None:
    form = remember(f"import:{visit.project_id}", Form)
    choice, preview = st.columns([2, 3], gap="medium")
    with choice:
        if not (form.upload.paths or form.upload.problem):
            uploader(form.upload, "Pairs in any of the formats, a ZIP, or a table of clusters")
            with preview:
                _show_outcome(visit, form, "import")
            return
        try:
            source = visit.project.source
            found = [_matched(file, source, place) for place, file in enumerate(form.read())]
            if all(found):
                whole = joined([each for each in found if each])
                with preview:
                    _preview(whole.links, whole.unmatched)
                _offer(visit, form, Kind.IMPORT, whole)
        except InputError as error:
            st.error(plain(error))
        st.button(
            "Choose other files",
            type="tertiary",
            icon=":material/arrow_back:",
            on_click=form.upload.discard,
        )


@st.fragment
def pairs_from_column(visit: Visit) -> None:
    form, source = remember(f"column:{visit.project_id}", Form), visit.project.source
    likely = source.schema.columns(Role.LABEL, Role.DISPLAY, Role.CATEGORY)
    choice, preview = st.columns([2, 3], gap="medium")
    with choice:
        column = st.selectbox(
            "A column that marks replicates, or labels some of the rows",
            likely + source.schema.columns(Role.NUMBER, Role.TEXT),
            index=None,
            placeholder="Choose a column",
            key=f"pair-column-{form.upload.key}",
        )
        if column is not None:
            apart = st.radio("What do its values mean?", MEANINGS, format_func=MEANINGS.get)
            try:
                links = links_from_column(source, column, apart)
            except InputError as error:
                st.error(plain(error))
                return
            if column == source.schema.label_column:
                st.caption("Agreement with this column will no longer be an independent check.")
            _offer(visit, form, Kind.COLUMN, Import(links, [], [], []))
    with preview:
        if column is None:
            _show_outcome(visit, form, "column")
        else:
            _preview(links, [])


def _matched(file: PairFile, source: Source, position: int) -> Import | None:
    """Match a file to the rows, asking how it counts them unless its numbers settle that."""
    base, doubt = None, ""
    try:
        first_row(file, source)
    except IndexBaseError as error:
        doubt = str(error)
    bases = possible_bases(file, source)
    title = FORMATS[file.format].title if file.format in FORMATS else "table of clusters"
    (st.warning if doubt else st.caption)(plain(doubt or f"{file.name}: {title}."))
    if doubt or len(bases) > 1:
        base = st.radio(
            "Which number does the file give the first row?",
            bases,
            index=None if doubt else file.base,
            horizontal=True,
            key=f"base-{position}-{file.name}",
        )
        if base is None:
            return None
    try:
        found: Import | None = match(file, source, base)
    except RowOrderError as error:
        st.warning(plain(error))
        made_for = st.radio(
            "Which rows was it made for? If none of these, replace the data with those first.",
            error.choices,
            index=None,
            format_func={number: plain(words) for number, words in error.choices.items()}.get,
            key=f"order-{position}-{file.name}-{source.version}",
        )
        found = None if made_for is None else match(file, source, base, made_for)
    for note in found.notes if found else ():
        st.caption(plain(note))
    return found


def _offer(visit: Visit, form: Form, kind: Kind, found: Import) -> None:
    """Say what would change, and save it as one undo step on a click."""
    draft = draft_of(visit.project, found)
    if not (changes := draft.finish()):
        held = found.links or found.names or found.saved
        st.info("The project has all of these already." if held else "It holds no pairs.")
        return
    n_pairs = sum(isinstance(change, Link | Amend) for change in changes)
    amounts = {
        "pair": n_pairs,
        "cluster name": sum(isinstance(c, Name | Mark) and bool(c.name) for c in changes),
        "sign-off": sum(isinstance(change, Mark) and change.locked for change in changes),
    }
    what = " and ".join(counted(count, noun) for noun, count in amounts.items() if count)
    what = what or "its clusters"
    if n_pairs < len(found.links):
        st.caption(f"Already in the project: {counted(len(found.links) - n_pairs, 'pair')}.")
    if conflicts := draft.new_conflicts():
        st.warning(
            f"{counted(len(conflicts), 'pair')} would contradict others, and will wait unused "
            f"until you choose which to drop. {plain(conflicts[0])}"
        )
    if st.button(f"Add {what}", type="primary", key=f"add-{kind}"):
        try:
            visit.commands.add(kind, found.links, found.names, found.saved)
        except InputError as error:
            st.error(plain(error))
            return
        form.upload.discard()
        form.files, form.outcome, form.conflicts = {}, f"Added {what}.", len(conflicts)
        st.rerun()


def _show_outcome(visit: Visit, form: Form, kind: str) -> None:
    if not form.outcome:
        return
    st.success(f"{form.outcome} Undo on the map takes this back in one step.")
    label = f"Resolve {counted(form.conflicts, 'conflict')}" if form.conflicts else "See the map"
    if st.button(label, key=f"after-{kind}"):
        form.outcome = ""
        go("pairs" if form.conflicts else "map", visit.project)


def _preview(links: list[Link], unmatched: list[str]) -> None:
    if not links:
        return
    n_must = sum(link.same for link in links)
    shown = pd.DataFrame(
        [(x.a, x.b, "must-link" if x.same else "cannot-link") for x in links[:PREVIEW_PAIRS]],
        columns=["Row", "Other row", "Kind"],
    )
    pairs, ids = st.columns([2, 1]) if unmatched else (st.container(), None)
    pairs.caption(
        f"{counted(n_must, 'must-link')} and {counted(len(links) - n_must, 'cannot-link')}"
        + (f"; the first {PREVIEW_PAIRS:,} are shown" if len(links) > PREVIEW_PAIRS else "")
    )
    pairs.dataframe(shown, hide_index=True, height=table_height(len(shown)))
    if ids:
        ids.caption(f"No row for {counted(len(unmatched), 'id')}; their pairs wait unused")
        ids.code("\n".join(unmatched), language=None, height=table_height(len(unmatched)))
