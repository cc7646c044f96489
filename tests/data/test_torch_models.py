"""The real models of the `models` extra."""

import io
import json
import os
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_sample_images

import pairloom
from pairloom.data import Dataset, Role, Schema, build_features, guess_schema, read_dataset
from pairloom.data.models import catalogue, hub
from pairloom.data.models.installing import extra_installed
from pairloom.data.models.torch_models import TorchPictures
from pairloom.errors import InputError
from pairloom.project import Commands, Library

pytestmark = pytest.mark.skipif(
    not extra_installed() and not os.environ.get("CI"), reason="needs the models extra"
)
ENGLISH = ["My parcel has not arrived", "I forgot my password", "I was charged twice"]
OTHERS = ["Mein Paket ist nicht angekommen", "J'ai oublié mon mot de passe", "我被收了两次费"]


@pytest.fixture(autouse=True)
def _on_ones_own_computer(monkeypatch):
    monkeypatch.setattr(catalogue, "_serving_others", False)


def table(texts):
    return Dataset("texts.csv", pd.DataFrame({"text": texts}, dtype="str"))


def folder_of(model):
    return hub.fetch(model, "", lambda share, words: None)[0]


def test_rows_added_in_other_languages_bring_in_the_multilingual_model(home):
    schema, library = Schema({"text": Role.TEXT}, text_model="sentences"), Library(home)
    project = library.create(table(ENGLISH), schema, 3)
    before = project.snapshot().labels
    Commands(project, "Ann").append(table(OTHERS))
    features = project.features
    assert "paraphrase-multilingual" in features.report[0]
    assert "not in English" in features.report[1]
    assert (features.matrix[3:] @ features.matrix[:3].T).argmax(axis=1).tolist() == [0, 1, 2]
    assert project.snapshot().labels[:3].tolist() == before.tolist()

    opening = "Vielen Dank für Ihre Nachricht an unser Haus. " * 20
    long = features.transform(table([opening + f"{text}. " * 15 for text in OTHERS]))
    assert (long @ features.matrix[:3].T).argmax(axis=0).tolist() == [0, 1, 2]
    library.close()


def test_pictures_are_embedded_once_from_their_originals_as_transformers_would(
    home, tmp_path, monkeypatch
):
    from transformers import pipeline

    photos = [
        Image.fromarray(photo[:, at : at + 480])
        for at in (0, 160)
        for photo in load_sample_images().images
    ]
    for name, rows in (("first.zip", [0, 1, 2]), ("more.zip", [3])):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for row in rows:
                with archive.open(f"{row}.png", "w") as file:
                    photos[row].save(file, "PNG", compress_level=1)
    sizes, call = [], TorchPictures.__call__

    def watched(self, pictures):
        sizes.extend(Image.open(io.BytesIO(picture)).size for picture in pictures)
        return call(self, pictures)

    monkeypatch.setattr(TorchPictures, "__call__", watched)
    dataset, library = read_dataset(tmp_path / "first.zip"), Library(home)
    project_id = library.create(dataset, guess_schema(dataset), 2).id
    library.close()
    (tmp_path / "first.zip").write_bytes(b"")

    project = library.open(project_id)  # the model is chosen later, as after installing the extra
    commands = Commands(project, "Ann")
    commands.replace(project.dataset, replace(project.schema, picture_model="objects"))
    commands.append(read_dataset(tmp_path / "more.zip"))
    library.close()
    found = library.open(project_id).features.matrix
    library.close()
    assert sizes == [(480, 427)] * 4
    reference = pipeline("image-feature-extraction", str(folder_of(catalogue.DINO)), device="cpu")
    expected = np.vstack(reference(photos[:2], pool=True))
    assert ((expected * found[:2]).sum(axis=1) / np.linalg.norm(expected, axis=1)).min() > 0.98
    assert (found[2:] @ found[:2].T).argmax(axis=1).tolist() == [0, 1]


def test_a_model_in_a_folder_is_used_but_never_its_code_or_pickles(tmp_path):
    from transformers import BertConfig, BertModel

    folder = tmp_path / "our-model"
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16}

    def train():
        BertModel(BertConfig(num_hidden_layers=1, **sizes)).save_pretrained(folder)

    def opened():
        return pairloom.open(table(ENGLISH).table, text="text", text_model=str(folder))

    train()
    shutil.copy(folder_of(catalogue.ENGLISH) / "tokenizer.json", folder)
    dataset, schema = table(ENGLISH), Schema({"text": Role.TEXT}, text_model=str(folder))
    features = build_features(dataset, schema)
    assert (features.matrix.shape, "our-model" in features.report[0]) == ((3, 16), True)

    train()
    with pytest.raises(InputError, match="has changed since"):
        features.transform(table(OTHERS))
    longer = replace(table(ENGLISH + OTHERS), meanings=dataset.meanings)
    anew = build_features(table(ENGLISH + OTHERS), schema).matrix
    np.testing.assert_allclose(build_features(longer, schema).matrix, anew, atol=1e-5)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    module = {"idx": 0, "name": "0", "path": "", "type": "own.Module"}
    (folder / "modules.json").write_text(json.dumps([module]))
    with pytest.raises(InputError, match="cannot be used for texts"):
        opened()
    assert not (tmp_path / "ran").exists()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="pickle"):
        opened()
