"""The real English model: what it reads, what is stored, and what is never read twice."""

import io
import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import pairloom
from pairloom.data import Dataset, Role, Schema, build_features, load_example, pack, unpack
from pairloom.data.features import sentences
from pairloom.data.models import catalogue, running
from pairloom.data.models.language import foreign_among
from pairloom.data.models.onnx_text import OnnxText
from pairloom.errors import InputError
from pairloom.project import Commands, Library

BY_MEANING = Schema({"text": Role.TEXT}, text_model="sentences")
TICKETS = load_example("support")[0].table["message"].drop_duplicates().tolist()
GERMAN = ["Mein Paket ist nicht angekommen", "Ich habe mein Passwort vergessen", "Rechnung falsch"]


def table(texts):
    return Dataset("texts.csv", pd.DataFrame({"text": texts}, dtype="str"))


def vectors(texts, **choices):
    return build_features(table(texts), replace(BY_MEANING, **choices)).matrix


@pytest.fixture
def read(monkeypatch):
    """The texts that reach the model."""
    seen, call = [], OnnxText.__call__
    monkeypatch.setattr(
        OnnxText, "__call__", lambda self, texts: seen.extend(texts) or call(self, texts)
    )
    return seen


@pytest.fixture
def no_extra(monkeypatch):
    for module in (sentences, running):
        monkeypatch.setattr(module, "extra_installed", lambda: False)


def test_texts_that_share_no_word_are_related():
    found = vectors(
        [
            "my parcel never came",
            "I forgot the password",
            "delivery is missing",
            "",
            "cannot log in",
        ]
    )
    assert (found @ found.T - 9 * np.eye(5)).argmax(axis=1)[[0, 1]].tolist() == [2, 4]


def test_a_text_has_one_vector_whatever_its_company_and_close_to_the_unquantised_one():
    together = vectors(TICKETS[:60])
    np.testing.assert_allclose(vectors(TICKETS[:60][::-7]), together[::-7], atol=1e-5)
    assert (together * vectors(TICKETS[:60], text_model="english-0.1")).sum(axis=1).min() > 0.98


def test_a_long_document_is_read_to_its_end():
    opening = "Thank you for writing to us. This letter was sent to all who asked for it. " * 40
    football = "The striker scored two goals and the team won the league match. "
    baking = "Knead the dough with flour and yeast, then bake the bread in the oven. "
    found = vectors([opening + football * 25, opening + baking * 25, football, baking])
    similar = found[:2] @ found[2:].T
    assert similar[0, 0] > similar[1, 0] + 0.2
    assert similar[1, 1] > similar[0, 1] + 0.2


def test_only_new_texts_are_ever_embedded(read):
    with pairloom.open(table(TICKETS[:40]).table, text="text", text_model="sentences") as project:
        assert sorted(read) == sorted(TICKETS[:40])
        read.clear()
        project.append(table(TICKETS[40:45]).table)
        assert sorted(read) == sorted(TICKETS[40:45])
        read.clear()
        project.replace(table([*TICKETS[:45][::-1], TICKETS[50]]).table)
        assert read == [TICKETS[50]]
        path = project.path
    with pairloom.open(path) as reopened:
        assert len(reopened.predict(table(TICKETS[:3]).table)) == 3
    assert read == [TICKETS[50]]


def test_a_cancelled_run_resumes_from_the_disk(read, home, monkeypatch):
    monkeypatch.setattr(sentences, "LETTERS_A_STEP", 400)

    def cancel_halfway(share, words):
        if share >= 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build_features(table(TICKETS[:60]), BY_MEANING, cancel_halfway)
    assert 20 < len(read) < 60
    resumed = vectors(TICKETS[:60][::-1])[::-1]
    assert sorted(read) == sorted(TICKETS[:60])
    assert not list(home.glob("cache/unfinished/*"))
    np.testing.assert_allclose(resumed, vectors(TICKETS[:60]), atol=1e-5)


def test_embeddings_of_one_model_never_serve_another(read):
    dataset = table(TICKETS[:5])
    build_features(dataset, BY_MEANING)
    build_features(unpack(pack(dataset), {}), replace(BY_MEANING, text_model="english-0.1"))
    assert len(read) == 10


def test_a_project_of_the_first_model_keeps_its_vectors_and_that_model(home, read):
    texts = [*TICKETS[:20], TICKETS[0]]
    stored = vectors(texts, text_model="english-0.1")
    with closing(Library(home)) as library:
        path = library.create(table(texts), replace(BY_MEANING, text_model="words"), 2).path
    np.save(array := io.BytesIO(), stored)
    with closing(sqlite3.connect(path)) as file, file:  # as it was stored: by row, under a hash
        about = json.loads(file.execute("SELECT * FROM versions").fetchone()[1])
        about["schema"] = {"roles": [["text", "text"]], "logged": [], "text_model": "sentences"}
        about["parts"][f"meanings/{'5e' * 32}"] = "vectors"
        file.execute("INSERT INTO data VALUES ('vectors', 0, ?)", [array.getvalue()])
        file.execute("REPLACE INTO versions VALUES (1, ?)", [json.dumps(about)])
    read.clear()
    with closing(Library(home)) as library:
        project = library.open(path.stem)
        np.testing.assert_array_equal(project.features.matrix, stored)
        Commands(project, "Ann").append(table(GERMAN))
    with closing(Library(home)) as library:
        features = library.open(path.stem).features
    assert sorted(read) == sorted(GERMAN)
    assert "are not in English" in " ".join(features.report)
    expected = np.vstack([stored, vectors(GERMAN, text_model="english-0.1")])
    np.testing.assert_allclose(features.matrix, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "foreign"),
    [
        (TICKETS, False),
        (["enum in matlab", "ERR_CONN_RESET 0x8007", "pizza margherita", "👍", "", "42"], False),
        (GERMAN, True),
        (["我的包裹还没到"], True),
        ([*TICKETS[:27], "No puedo entrar", "Waar is mijn pakket?", "посылка не пришла"], True),
    ],
)
def test_other_languages_are_noticed_and_jargon_is_not(texts, foreign):
    assert foreign_among(texts).many == foreign


def test_the_english_model_never_reads_another_language_in_silence(no_extra):
    with pytest.raises(InputError, match=r"not in English.* install .*\[models\]"):
        vectors(GERMAN)
    with pairloom.open(table(TICKETS[:200]).table, text="text", text_model="sentences") as project:
        for use in (project.append, project.predict):
            with pytest.raises(InputError, match="not in English"):
                use(table(GERMAN).table)
        assert len(project.rows()) == 200
    for texts, model in ((GERMAN, "english"), ([*TICKETS[:200], GERMAN[0]], "sentences")):
        report = build_features(table(texts), replace(BY_MEANING, text_model=model)).report
        assert "are not in English" in report[1]


def test_a_server_for_others_loads_only_the_models_that_its_operator_lists(monkeypatch, no_extra):
    monkeypatch.setattr(catalogue, "_serving_others", True)
    monkeypatch.setenv("PAIRLOOM_MODELS", "lab/listed, lab/too")
    with pytest.raises(InputError, match="does not offer the model 'lab/other'"):
        vectors(TICKETS[:3], text_model="lab/other")
    with pytest.raises(InputError, match="needs Pairloom's models extra"):
        vectors(TICKETS[:3], text_model="lab/too")
    assert vectors(TICKETS[:3]).shape == (3, 384)


@pytest.mark.parametrize("name", ["sentence", "no/such/folder", "", "x" * 5000])
def test_a_mistyped_model_is_not_looked_for_on_the_hub(name, no_extra):
    with pytest.raises(InputError, match="There is no model"):
        vectors(TICKETS[:3], text_model=name)
