"""Choosing what texts and pictures are compared by."""

from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from pairloom.data import Dataset, Role, Schema
from pairloom.data.embeddings import PICTURES, TEXT
from pairloom.data.features.sentences import sentence_model_for
from pairloom.data.images import compared_pictures
from pairloom.data.models.catalogue import (
    DINO,
    MULTILINGUAL,
    OBJECTS,
    SENTENCES,
    SHADES,
    WORDS,
    Model,
    permitted_names,
)
from pairloom.data.models.hub import is_downloaded
from pairloom.data.models.installing import extra_installed, install_command
from pairloom.data.roles.column import SAMPLE_ROWS, Column
from pairloom.ui.text import plain

FEWEST_WORDS = 1.5
"""On average. With fewer, a column is of codes or names, where spelling is all that counts."""


@dataclass(frozen=True)
class Choice:
    """Between a plain comparison and a model's, as options with their words on screen."""

    setting: str
    kind: str
    label: str
    options: dict[str, str]
    plain_caption: str
    named_label: str

    @property
    def usual(self) -> str:
        return next(iter(self.options))

    @property
    def plain(self) -> str:
        return list(self.options)[-1]


TEXTS = Choice(
    "text_model",
    TEXT,
    "Compare texts by",
    {SENTENCES: "Their meaning", WORDS: "Their words"},
    "Instant, in any language",
    "Another text model",
)
IMAGES = Choice(
    "picture_model",
    PICTURES,
    "Compare pictures by",
    {OBJECTS: "What they show", SHADES: "Shades and edges"},
    "Instant, but only for simple shapes",
    "Another picture model",
)


@dataclass
class Offers:
    """Which model suits one dataset. Finding out reads every text, so it is remembered."""

    by_columns: dict[tuple[str, ...], Model] = field(default_factory=dict)

    def model(self, choice: Choice, dataset: Dataset, schema: Schema) -> Model:
        if choice is IMAGES:
            return DINO
        if (columns := tuple(schema.columns(Role.TEXT))) not in self.by_columns:
            self.by_columns[columns] = sentence_model_for(dataset, list(columns))
        return self.by_columns[columns]


def preselected(dataset: Dataset, schema: Schema, offers: Offers) -> Schema:
    """Start with the best comparison that this installation has."""
    sample = dataset.table.iloc[:: dataset.n_rows // SAMPLE_ROWS + 1]
    words = [Column.of(dataset, c, sample[c]).phrasing.words for c in schema.columns(Role.TEXT)]
    by_meaning = not words or (
        sum(words) >= FEWEST_WORDS and _can_run(offers.model(TEXTS, dataset, schema))
    )
    return replace(
        schema,
        text_model=SENTENCES if by_meaning else WORDS,
        picture_model=OBJECTS if dataset.images and _can_run(DINO) else SHADES,
    )


def choices(dataset: Dataset, schema: Schema) -> list[Choice]:
    applies = [(TEXTS, schema.columns(Role.TEXT)), (IMAGES, compared_pictures(dataset, schema))]
    return [choice for choice, compared in applies if compared]


def model_radio(
    choice: Choice, model: Model, dataset: Dataset, schema: Schema, control: dict[str, Any]
) -> None:
    chosen, stored = getattr(schema, choice.setting), dataset.meanings.get(choice.kind)
    done = stored is not None and stored.model == model.key
    options = choice.options | ({} if chosen in choice.options else {chosen: plain(chosen)})
    captions = [_caption(model, done), choice.plain_caption, "The model that you named"]
    st.radio(
        choice.label,
        options,
        list(options).index(chosen),
        options.__getitem__,
        captions=captions[: len(options)],
        horizontal=True,
        **control,
    )
    if not (done or _can_run(model)):
        st.caption("For the add-on, stop Pairloom, run this in a terminal, and start it again:")
        st.code(install_command(), None, wrap_lines=True)


def model_field(choice: Choice, schema: Schema, control: dict[str, Any]) -> None:
    chosen, permitted = getattr(schema, choice.setting), permitted_names()
    hint = "A model's name on huggingface.co, or a folder on this computer that holds one."
    if permitted is not None:
        hint = f"This server offers {plain(', '.join(['english', 'multilingual', *permitted]))}."
    if permitted is None or permitted or choice is TEXTS:
        named = "" if chosen in choice.options else chosen
        st.text_input(choice.named_label, named, help=hint, placeholder="None", **control)


def _can_run(model: Model) -> bool:
    return not model.needs_torch or extra_installed()


def _caption(model: Model, done: bool) -> str:
    foreign = model == MULTILINGUAL
    if not (done or _can_run(model)):
        return "Not all in English: needs an add-on" if foreign else "Far better: needs an add-on"
    merit = "Best for photographs" if model == DINO else "Best for sentences"
    merit += ", in many languages" * foreign
    if done or is_downloaded(model):
        return f"{merit}. Runs on this computer"
    return f"{merit}. Downloads {model.megabytes} MB once, from huggingface.co"
