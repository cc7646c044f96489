"""The English sentence model, run by ONNX Runtime, so that the default install needs no PyTorch."""

import json
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from pairloom.data.models.catalogue import FIRST_ENGLISH, Model

MAX_TOKENS = 254  # and the two that open and close a text
BATCH_TOKENS = 512
MOST_THREADS = 8


class OnnxText:
    def __init__(self, model: Model, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the library is imported
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for builds that ignore the variable
        self._reads_whole = model != FIRST_ENGLISH
        self._tokenizer = _tokenizer(folder / "tokenizer.json")
        path = folder / next(file for file in model.files if file.endswith(".onnx"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # batches are small, and run side by side instead
        self._session = onnxruntime.InferenceSession(
            path if model == FIRST_ENGLISH else _scaled_by_token(path),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["MatMulIntegerToFloatFusion"],  # it assumes a single scale
        )

    def __call__(self, texts: list[str]) -> np.ndarray:
        """Return the sum of each text's token vectors. A long text is read in equal pieces."""
        by_length: dict[int, list[tuple[int, list[int]]]] = defaultdict(list)
        for row, text in enumerate(self._tokenizer.encode_batch(texts)):
            first, *ids, last = text.ids
            ids = ids if self._reads_whole else ids[:MAX_TOKENS]
            for piece in equal_pieces(len(ids), MAX_TOKENS):
                tokens = [first, *ids[piece], last]
                by_length[len(tokens)].append((row, tokens))
        batches = [  # of one length each, so nothing is spent on padding
            pieces[start : start + BATCH_TOKENS // length]
            for length, pieces in sorted(by_length.items(), reverse=True)
            for start in range(0, len(pieces), BATCH_TOKENS // length)
        ]
        with ThreadPoolExecutor(min(MOST_THREADS, os.cpu_count() or 1)) as pool:
            sums = np.vstack(list(pool.map(self._run, batches)))
        vectors = np.zeros((len(texts), sums.shape[1]), np.float32)
        np.add.at(vectors, [row for batch in batches for row, _ in batch], sums)
        return vectors

    def _run(self, batch: list[tuple[int, list[int]]]) -> np.ndarray:
        ids = np.array([tokens for _, tokens in batch], np.int64)
        inputs = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs | {"input_ids": ids})[0].sum(axis=1)


def equal_pieces(length: int, longest: int) -> list[slice]:
    """Cut `length` tokens into the fewest pieces, at least one, of at most `longest`."""
    count = max(1, -(-length // longest))
    return [slice(length * at // count, length * (at + 1) // count) for at in range(count)]


def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    settings = json.loads(path.read_bytes()) | {"padding": None, "truncation": None}
    tokenizer: Any = Tokenizer.from_str(json.dumps(settings))
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer  # from 1.0 on


def _scaled_by_token(path: Path) -> bytes:
    """Return the model with each token's activations rounded to 8 bits on a scale of their own.

    As published it takes one scale for a whole batch, so a text's vector depends on its batch.
    """
    import onnx
    from onnx.helper import make_node

    model = onnx.load(path)
    constants = {"step": np.float32(1 / 127), "one": np.float32(1), "zero_point": np.uint8(128)}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(np.array(value), name) for name, value in constants.items()
    )
    nodes = []
    for node in model.graph.node:
        if node.op_type != "DynamicQuantizeLinear":
            nodes.append(node)
            continue
        (values,), (rounded, scale, zero_point) = node.input, node.output
        nodes += [
            make_node("Abs", [values], [f"{scale}/sizes"]),
            make_node("ReduceMax", [f"{scale}/sizes"], [f"{scale}/largest"], axes=[-1]),
            make_node("Mul", [f"{scale}/largest", "step"], [scale]),
            make_node("Div", [values, scale], [f"{scale}/steps"]),
            make_node("QuantizeLinear", [f"{scale}/steps", "one", "zero_point"], [rounded]),
            make_node("Identity", ["zero_point"], [zero_point]),
        ]
    del model.graph.node[:], model.graph.value_info[:]
    model.graph.node.extend(nodes)
    return model.SerializeToString()
