"""Text by its meaning, from a small sentence model that runs on this machine."""

import os
from dataclasses import dataclass
from functools import cache
from hashlib import file_digest, sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pairloom.data.dataset import Dataset
from pairloom.data.features.blocks import Fitted
from pairloom.data.features.words import joined_text
from pairloom.data.wording import listed
from pairloom.errors import InputError
from pairloom.numeric import scaling
from pairloom.numeric.progress import Progress

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
SHA256 = {
    "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    "onnx/model.onnx": "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
}
WIDTH, MAX_TOKENS, BATCH = 384, 256, 32


def sentence_model_installed() -> bool:
    return all(find_spec(name) for name in ("onnxruntime", "tokenizers", "huggingface_hub"))


@dataclass(frozen=True)
class Sentences:
    columns: list[str]

    def encode(self, dataset: Dataset, progress: Progress | None = None) -> np.ndarray:
        tokenizer, session = _model()
        codes, texts = pd.factorize(
            joined_text(dataset, self.columns).str.slice(0, MAX_TOKENS * 10)
        )
        vectors = np.empty((len(texts), WIDTH), np.float32)
        by_length = np.argsort(texts.str.len(), kind="stable")  # batches then need little padding
        for start in range(0, len(texts), BATCH):
            if progress:
                progress(start / len(texts), "Reading the texts for meaning")
            rows = by_length[start : start + BATCH]
            tokens = tokenizer.encode_batch(texts[rows].tolist())
            ids = np.array([text.ids for text in tokens], np.int64)
            mask = np.array([text.attention_mask for text in tokens], np.int64)
            inputs = {
                "input_ids": ids,
                "attention_mask": mask,
                "token_type_ids": np.zeros_like(ids),
            }
            vectors[rows] = (session.run(None, inputs)[0] * mask[..., None].astype(np.float32)).sum(
                axis=1
            )
        return scaling.normalise_rows(vectors)[codes]


def fit_sentences(dataset: Dataset, columns: list[str], progress: Progress) -> Fitted:
    encoder = Sentences(columns)
    texts = pd.util.hash_pandas_object(joined_text(dataset, columns), index=False)
    key = sha256(texts.to_numpy().tobytes()).hexdigest()
    if (vectors := dataset.meanings.get(key)) is None:
        progress(0.0, "Loading the sentence model (a 90 MB download the first time)")
        vectors = encoder.encode(dataset, progress)
        dataset.meanings.clear()
        dataset.meanings[key] = vectors
    report = [
        f"Compared the text in {listed(columns)} by its meaning (the model all-MiniLM-L6-v2)."
    ]
    names = [f"meaning {index + 1}" for index in range(WIDTH)]
    return Fitted(vectors, names, report, encoder)


@cache
def _model() -> tuple[Any, Any]:
    if not sentence_model_installed():
        raise InputError(
            "Comparing texts by meaning needs pip install '.[text]' in Pairloom's folder."
        )
    # Both libraries read these when they are imported.
    os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")
    import onnxruntime
    from tokenizers import Padding, Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
    tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), Padding()
    onnxruntime.disable_telemetry_events()  # for builds that ignore the variable
    options = onnxruntime.SessionOptions()
    # Idle threads would otherwise spin, and starve the map's worker and other visitors.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return tokenizer.compile(), onnxruntime.InferenceSession(
        _fetch("onnx/model.onnx"), options, providers=["CPUExecutionProvider"]
    )


def _fetch(file: str) -> str:
    """Return the path of the known file. The hub asks nothing about a revision it already has."""
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(MODEL, file, revision=REVISION))
    except Exception as error:  # the hub's client raises its own errors and its HTTP library's
        raise InputError(
            f"The sentence model {MODEL} could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check the connection, or compare the texts by their words."
        ) from error
    with path.open("rb") as content:
        if file_digest(content, "sha256").hexdigest() != SHA256[file]:
            raise InputError(
                f"The sentence model's {file} is damaged, or is not the published file. Delete "
                f"{path.resolve()} to download it again, or compare the texts by their words."
            )
    return str(path)
