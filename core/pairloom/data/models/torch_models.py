"""The models that need PyTorch. Only safetensors are read, and no code that comes with a model."""

import io
import threading
from pathlib import Path
from typing import Any

import numpy as np

from pairloom.data.models.onnx_text import equal_pieces

SAFELY: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
SPARE_TOKENS = 8
"""For those that open and close a text, and for a word that a cut divides."""
LONGEST_PIECE = 512


class TorchText:
    def __init__(self, folder: Path) -> None:
        _prepare(folder)
        from sentence_transformers import SentenceTransformer

        self._model = SentenceTransformer(
            str(folder), device="cpu", model_kwargs={"use_safetensors": True}, **SAFELY
        ).float()
        self._lock = threading.Lock()  # a tokenizer changes its own settings with each call

    def __call__(self, texts: list[str]) -> np.ndarray:
        """Return each text's vector. Those of a long text's equal pieces are added up."""
        longest = min(self._model.max_seq_length or LONGEST_PIECE, LONGEST_PIECE) - SPARE_TOKENS
        with self._lock:
            tokens = self._model.tokenizer(
                texts, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
            pieces, firsts = list[str](), []
            for text, spans in zip(texts, tokens["offset_mapping"], strict=True):
                cuts = [spans[piece.start][0] for piece in equal_pieces(len(spans), longest)[1:]]
                firsts.append(len(pieces))
                pieces += [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
            vectors = self._model.encode(pieces, show_progress_bar=False, normalize_embeddings=True)
        return np.add.reduceat(np.asarray(vectors), firsts)


class TorchPictures:
    def __init__(self, folder: Path) -> None:
        _prepare(folder)
        from transformers import AutoModel
        from transformers.models.auto.image_processing_auto import AutoImageProcessor

        self._processor = AutoImageProcessor.from_pretrained(folder, backend="pil", **SAFELY)
        model, loading = AutoModel.from_pretrained(
            folder, use_safetensors=True, output_loading_info=True, dtype="float32", **SAFELY
        )
        self._model = getattr(model, "vision_model", model)  # the half of CLIP that sees
        # A classifier's checkpoint has no pooling layer, which is then filled with random numbers.
        self._pools = not any("pooler" in name for name in loading["missing_keys"])

    def __call__(self, pictures: list[bytes]) -> np.ndarray:
        import torch
        from PIL import Image

        opened = [Image.open(io.BytesIO(each), formats=("PNG", "JPEG")) for each in pictures]
        inputs = self._processor([each.convert("RGB") for each in opened], return_tensors="pt")
        with torch.inference_mode():
            output = self._model(**inputs)
        vectors = output.pooler_output if self._pools else output.last_hidden_state[:, 0]
        return vectors.flatten(1).numpy()


def _prepare(folder: Path) -> None:
    from transformers.utils import logging

    logging.disable_progress_bar()
    # sentence-transformers would fall back on a pickle for its later layers.
    for pickled in folder.rglob("pytorch_model.bin"):
        if not any(pickled.parent.glob("*.safetensors")):
            raise ValueError("its weights are a pickle, which is not safe to open, not safetensors")
