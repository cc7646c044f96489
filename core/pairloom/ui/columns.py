"""The form in which the expert says what each column is for."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any
from uuid import uuid4

import streamlit as st

from pairloom.data import Dataset, Role, Schema, skewed_columns
from pairloom.data.counts import FEWEST_COLUMNS
from pairloom.data.models.catalogue import permitted_names
from pairloom.data.network_shares import note_given
from pairloom.data.wording import counted, listed
from pairloom.ui.models import Choice, Offers, choices, model_field, model_radio
from pairloom.ui.state import widget_value
from pairloom.ui.text import plain

MOST_CHIPS = 200
GROUPS = {
    Role.NUMBER: ("Compare as numbers", "Measurements. Gaps are filled and units do not matter."),
    Role.CATEGORY: ("Compare as categories", "Values that are either the same or different."),
    Role.TEXT: ("Compare as text", "Sentences, such as messages or titles."),
    Role.DISPLAY: ("Only show", "Seen on the map and kept in exports, but never compared."),
}
SINGLES = {
    Role.ID: ("Row id", "Row numbers", "Pairs and names follow this column when the data changes."),
    Role.LABEL: ("Known label", "None", "Only used to check the clusters. It may have gaps."),
    Role.IMAGE: ("Picture name", "None", "The column that names each row's picture."),
    Role.MAP_X: ("Your own map: x", "Let Pairloom draw the map", None),
    Role.MAP_Y: ("Your own map: y", "Let Pairloom draw the map", None),
}
COMPARED_AS = {Role.NUMBER: "numbers", Role.CATEGORY: "categories", Role.TEXT: "text"}
SCALINGS = {"auto": "Decide for me", "each": "Each its own", "together": "One for all (pixels)"}


@dataclass
class RoleForm:
    """The roles as edited so far. It holds no data, so it can be remembered cheaply."""

    schema: Schema
    name: str = field(default_factory=lambda: uuid4().hex)
    redraws: Counter[str] = field(default_factory=Counter)
    counts_noticed: bool = False
    offers: Offers = field(default_factory=Offers)
    submitted: bool = False
    stayed: list[str] = field(default_factory=list)
    """The columns just removed from "Only show", which have nowhere else to go."""

    def key(self, control: str) -> str:
        return f"roles-{control}-{self.name}-{self.redraws[control]}"

    def assign(self, role: Role) -> None:
        """Give `role` to the columns now in its control, taking them from wherever they were."""
        value, before = widget_value(self.key(role)), self.schema
        chosen = value if isinstance(value, list) else [value] if value else []
        removed = [column for column in before.columns(role) if column not in chosen]
        self.schema = before.with_roles(dict.fromkeys(removed, Role.DISPLAY))
        # Every column has a role, and none but this one is harmless: the column comes back.
        self.stayed = removed if role == Role.DISPLAY else []
        self.redraws.update([role] * bool(self.stayed))
        for column in set(chosen) - set(before.columns(role)):
            self.schema = self.schema.with_role(column, role)
        numbers = self.schema.columns(Role.NUMBER)
        self.schema = replace(self.schema, logged=tuple(c for c in before.logged if c in numbers))
        # A control shows a new default only under a new key.
        changed = [other for other in Role if before.columns(other) != self.schema.columns(other)]
        self.redraws.update([*(other for other in changed if other != role), "logged"])

    def compare(self, role: Role) -> None:
        self.schema = self.schema.with_roles(dict.fromkeys(self.stayed, role))
        self.stayed = []
        self.redraws.update([role, Role.DISPLAY, "logged"])

    def choose(self, setting: str) -> None:
        value = widget_value(self.key(setting))
        change: dict[str, Any] = {setting: tuple(value) if setting == "logged" else value}
        self.schema = replace(self.schema, **change)

    def choose_model(self, choice: Choice, control: str) -> None:
        """Take the radio's or the field's value. Emptying the field returns to the usual model."""
        name = widget_value(self.key(control)).strip() or choice.usual
        if control == choice.named_label and permitted_names() is None:  # typed by the owner
            note_given(name)
        self.use_model(choice, name, control)

    def open_without_model(self, choice: Choice) -> None:
        self.use_model(choice, choice.plain)
        self.submitted = True

    def use_model(self, choice: Choice, name: str, control: str = "") -> None:
        change: dict[str, Any] = {choice.setting: name}
        self.schema = replace(self.schema, **change)
        self.redraws.update({choice.setting, choice.named_label} - {control})


def role_form(form: RoleForm, dataset: Dataset, may_download: bool = True) -> Schema:
    """Draw the form and return the roles as they stand."""
    schema = form.schema
    form.counts_noticed |= schema.counts
    if dataset.vectors is not None:
        kind = "pixels" if dataset.image_shape else "genes" if dataset.genes else "vectors"
        label = f"Compare the {kind} ({counted(dataset.vectors.shape[1], 'number')} a row)"
        st.checkbox(label, schema.use_vectors, **_setting(form, "use_vectors"))
    if form.counts_noticed or (dataset.vectors is not None and not schema.roles):
        _counts(form, dataset)
    if not schema.roles:
        return schema
    singles = [Role.ID, Role.LABEL, *[Role.IMAGE] * bool(dataset.images)]
    for place, role in zip(st.columns(len(singles)), singles, strict=True):
        with place:
            _single(form, role)
    unused = [role for role in GROUPS if not schema.columns(role)]
    for role in GROUPS:
        if role not in unused:
            _group(form, role)
    if form.stayed:
        _stayed(form)
    modelled = choices(dataset, schema) if may_download else []
    for choice in modelled:
        model = form.offers.model(choice, dataset, schema)
        model_radio(choice, model, dataset, schema, _model(form, choice, choice.setting))
    with st.expander("More ways to use the columns", key=f"more-{form.name}"):
        for role in unused:
            _group(form, role)
        if not form.counts_noticed:
            _counts(form, dataset)
        if not schema.counts:
            _scales(form, dataset)
        for place, role in zip(st.columns(2), (Role.MAP_X, Role.MAP_Y), strict=True):
            with place:
                _single(form, role)
        for choice in modelled:
            model_field(choice, schema, _model(form, choice, choice.named_label))
    return schema


def _setting(form: RoleForm, name: str) -> dict[str, Any]:
    return {"key": form.key(name), "on_change": form.choose, "args": (name,)}


def _model(form: RoleForm, choice: Choice, control: str) -> dict[str, Any]:
    return {"key": form.key(control), "on_change": form.choose_model, "args": (choice, control)}


def _role(form: RoleForm, role: Role) -> dict[str, Any]:
    return {"key": form.key(role), "on_change": form.assign, "args": (role,)}


def _single(form: RoleForm, role: Role) -> None:
    label, nothing, hint = SINGLES[role]
    if role == Role.ID and form.schema.column(Role.IMAGE):
        nothing = "Picture names"
    options = ["", *form.schema.roles]
    index = options.index(form.schema.column(role) or "")
    st.selectbox(
        label, options, index, lambda name: name or nothing, help=hint, **_role(form, role)
    )


def _group(form: RoleForm, role: Role) -> None:
    (label, hint), columns = GROUPS[role], form.schema.columns(role)
    if len(columns) > MOST_CHIPS:
        st.markdown(f"{label}: **{counted(len(columns), 'column')}**, {plain(listed(columns, 3))}")
        st.caption("To take one out, choose it under another heading.")
        return
    label = f"{label} ({len(columns)})" if len(columns) > 8 else label
    st.multiselect(
        label,
        form.schema.roles,
        columns,
        help=hint,
        placeholder="None",
        wrap=True,
        **_role(form, role),
    )


def _stayed(form: RoleForm) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.caption(
            f"Still only shown: {plain(listed(form.stayed, 3))}. Compare as", width="content"
        )
        for role, words in COMPARED_AS.items():
            st.button(words, on_click=form.compare, args=(role,))


def _counts(form: RoleForm, dataset: Dataset) -> None:
    many = len(form.schema.columns(Role.NUMBER)) >= FEWEST_COLUMNS
    if form.counts_noticed or many or (dataset.vectors is not None and not dataset.image_shape):
        st.checkbox(
            "These are counts: allow for each row's depth",
            form.schema.counts,
            help="For reads of genes and the like. Every row is brought to the same total and put "
            "on a log scale, and the 2,000 genes that vary most are compared.",
            **_setting(form, "counts"),
        )


def _scales(form: RoleForm, dataset: Dataset) -> None:
    schema, numbers = form.schema, form.schema.columns(Role.NUMBER)
    if numbers:
        hint = "For amounts where a few rows are many times the rest, such as prices or counts."
        st.multiselect(
            "Use a log scale for",
            numbers,
            schema.logged,
            help=hint,
            placeholder="None",
            wrap=True,
            **_setting(form, "logged"),
        )
        if skewed := [
            c for c in skewed_columns(dataset, numbers[:MOST_CHIPS]) if c not in schema.logged
        ]:
            st.caption(f"A few large values dominate {plain(listed(skewed))}.")
    if numbers or dataset.vectors is not None:
        index = list(SCALINGS).index(schema.scaling)
        st.radio(
            "Scale of the numbers",
            SCALINGS,
            index,
            SCALINGS.__getitem__,
            horizontal=True,
            **_setting(form, "scaling"),
        )
