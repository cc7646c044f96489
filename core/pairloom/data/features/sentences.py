"""Text by its meaning, from a sentence model that suits its language."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pairloom.data.dataset import Dataset
from pairloom.data.embeddings import TEXT, Embeddings
from pairloom.data.features.fitted import Fitted
from pairloom.data.features.words import joined_text
from pairloom.data.models.catalogue import (
    ENGLISH,
    FIRST_ENGLISH,
    MULTILINGUAL,
    SENTENCES,
    TEXT_MODELS,
    Model,
    ModelError,
)
from pairloom.data.models.installing import extra_installed, install_command
from pairloom.data.models.language import MOST_TEXTS, Foreign, foreign_among
from pairloom.data.models.running import Items, embed, embed_like
from pairloom.data.schema import Role, Schema
from pairloom.data.wording import listed, quoted
from pairloom.numeric.progress import Progress

LETTERS_A_STEP = 40_000


@dataclass(frozen=True, eq=False)
class Sentences:
    columns: list[str]
    model: Model
    fitted: Embeddings
    by_language: bool
    """Whether the model was chosen for the language of the first rows, and not by the user."""

    def encode(self, dataset: Dataset) -> np.ndarray:
        items, codes = _texts(dataset, self.columns)
        english = self.by_language and self.model == ENGLISH
        if english and (foreign := _foreign(items, self.fitted)).many:
            raise ModelError(
                f"{dataset.name} has texts that are not in English, such as "
                f"{quoted(foreign.example)}, and this project's model reads only English. "
                "Add them as further rows, or give the project the text model 'multilingual'."
            )
        return embed_like(items, self.model, self.fitted, dataset.meanings.get(TEXT)).vectors[codes]


def fit_sentences(dataset: Dataset, columns: list[str], choice: str, progress: Progress) -> Fitted:
    items, codes = _texts(dataset, columns)
    known = dataset.meanings.get(TEXT)
    model, foreign = _suitable(items, known, choice)
    if model == MULTILINGUAL and foreign.many and not extra_installed():
        raise ModelError(
            f"Texts such as {quoted(foreign.example)} are not in English. Compare them by their "
            "words, or install the multilingual model: stop Pairloom, run this, and start it "
            f"again: {install_command()}"
        )
    found = embed(items, model, known, progress)
    if foreign.example:
        consequence = (
            "so a model for many languages was used"
            if model == MULTILINGUAL
            else "which is all that this model reads. The text model 'multilingual' reads them too"
        )
        note = f"Some texts, such as {quoted(foreign.example)}, are not in English, {consequence}."
        found = replace(found, notes=(note,))
    dataset.meanings[TEXT] = found
    report = [f"Compared the text in {listed(columns)} by its meaning (the model {model.title})."]
    names = [f"meaning {index + 1}" for index in range(found.vectors.shape[1])]
    encoder = Sentences(columns, model, found, choice == SENTENCES)
    vectors = found.vectors if len(items.keys) == len(codes) else found.vectors[codes]
    return Fitted(vectors, names, [*report, *found.notes], encoder)


def sentence_model_for(dataset: Dataset, columns: list[str]) -> Model:
    """Return the model that comparing these columns by their meaning would use."""
    return _suitable(_texts(dataset, columns)[0], dataset.meanings.get(TEXT), SENTENCES)[0]


def key_first_embeddings(dataset: Dataset, schema: Schema) -> None:
    """The first model's vectors were stored by row. Tie them to the texts they were made from."""
    stored, columns = dataset.meanings.get(TEXT), schema.columns(Role.TEXT)
    if stored is None or len(stored.keys):
        return
    del dataset.meanings[TEXT]
    if columns and schema.text_model == SENTENCES and len(stored.vectors) == dataset.n_rows:
        items, codes = _texts(dataset, columns)
        vectors = stored.vectors[np.unique(codes, return_index=True)[1]]
        dataset.meanings[TEXT] = replace(stored, keys=items.keys, vectors=vectors)


def _texts(dataset: Dataset, columns: list[str]) -> tuple[Items, np.ndarray]:
    """Return the different texts, and each row's position among them."""
    codes, texts = pd.factorize(joined_text(dataset, columns))
    keys = pd.util.hash_array(texts.to_numpy(object), categorize=False)
    costs = texts.str.len().to_numpy(float) / LETTERS_A_STEP
    return Items("texts", keys, costs, lambda rows: texts[rows].tolist()), codes


def _suitable(items: Items, known: Embeddings | None, choice: str) -> tuple[Model, Foreign]:
    """Keep the model that some of the texts already have, unless it cannot read the new ones."""
    if choice != SENTENCES:
        model = TEXT_MODELS.get(choice, Model(choice, choice))
    elif known and known.model in TEXT_MODELS and (known.places(items.keys) >= 0).any():
        model = TEXT_MODELS[known.model]
    else:
        model = ENGLISH
    if model not in (ENGLISH, FIRST_ENGLISH):
        return model, Foreign()
    foreign = _foreign(items, known if known and known.model == model.key else None)
    switch = foreign.many and choice == SENTENCES and model == ENGLISH
    return MULTILINGUAL if switch else model, foreign


def _foreign(items: Items, known: Embeddings | None) -> Foreign:
    """Judge the texts that are new, by a sample that the order of the rows has no part in."""
    new = np.flatnonzero(known.places(items.keys) < 0) if known else np.arange(len(items.keys))
    return foreign_among(items.read(new[np.argsort(items.keys[new])[:MOST_TEXTS]]))
