"""The models that Pairloom knows, and who may name another."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from pairloom.data.wording import quoted
from pairloom.errors import InputError

WORDS, SENTENCES = "words", "sentences"
SHADES, OBJECTS = "shades", "objects"


class ModelError(InputError):
    """A model cannot be had. The rows could still be compared without one."""


@dataclass(frozen=True)
class Model:
    key: str
    """What a schema, and stored embeddings, call it."""
    name: str
    """Its repository on the hub, or its folder."""
    revision: str = ""
    files: Mapping[str, str] = field(default_factory=dict, compare=False)
    """The files of a known model, each with its SHA-256 unless it only holds settings."""
    megabytes: int = 0

    @property
    def title(self) -> str:
        return Path(self.name).name

    @property
    def needs_torch(self) -> bool:
        return not any(file.endswith(".onnx") for file in self.files)


_TOKENIZER = {"tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"}
ENGLISH = Model(
    "english",
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    _TOKENIZER
    | {
        "onnx/model_quantized.onnx": (
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
        )
    },
    24,
)
FIRST_ENGLISH = replace(
    ENGLISH,
    key="english-0.1",
    files=_TOKENIZER
    | {"onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e"},
    megabytes=90,
)
"""Unquantised, and reading only a text's start. The projects that were made with it keep it."""
MULTILINGUAL = Model(
    "multilingual",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        "1_Pooling/config.json": "",
        "config.json": "",
        "config_sentence_transformers.json": "",
        "modules.json": "",
        "sentence_bert_config.json": "",
        "special_tokens_map.json": "",
        "tokenizer_config.json": "",
        "tokenizer.json": "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
        "model.safetensors": "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    480,
)
DINO = Model(
    OBJECTS,
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    {
        "config.json": "",
        "preprocessor_config.json": "",
        "model.safetensors": "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    },
    88,
)
TEXT_MODELS = {model.key: model for model in (ENGLISH, FIRST_ENGLISH, MULTILINGUAL)}
PICTURE_MODELS = {DINO.key: DINO}

_serving_others = False


def serve_others(shared: bool) -> None:
    """Say whether this process serves people other than the one who started it."""
    global _serving_others
    _serving_others = shared


def permitted_names() -> list[str] | None:
    """Return the other models that may be loaded, or None if any may."""
    listed = os.environ.get("PAIRLOOM_MODELS", "").split(",")
    return [name.strip() for name in listed if name.strip()] if _serving_others else None


def check_permitted(model: Model) -> None:
    """A visitor, or a project file that they bring, must not choose what a server loads."""
    permitted = permitted_names()
    if not model.files and permitted is not None and model.key not in permitted:
        raise ModelError(
            f"This server does not offer the model {quoted(model.key)}. "
            "Whoever runs it can add it to PAIRLOOM_MODELS."
        )


def check_text_model(choice: str) -> None:
    if choice not in (WORDS, SENTENCES, *TEXT_MODELS):
        check_permitted(Model(choice, choice))
