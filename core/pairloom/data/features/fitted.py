"""What the kinds of feature share. Fitting a block also encodes the rows it saw."""

import re
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from pairloom.data.dataset import Dataset
from pairloom.data.wording import counted, listed
from pairloom.numeric.blocks import Matrix, row_blocks

SAMPLE_ROWS = 2000
ORDERING_COLUMNS = 64


class Fitted(NamedTuple):
    """One kind of feature: the rows as encoded, and how to encode others the same way."""

    matrix: Matrix
    names: list[str]
    report: list[str]
    encoder: "Encoder"


class Encoder(Protocol):
    def encode(self, dataset: Dataset) -> Matrix: ...


def content_order(matrix: Matrix) -> np.ndarray:
    """Return the rows in an order that their values decide, however the file was sorted."""
    weights = np.random.default_rng(0).standard_normal(int(matrix.shape[1]))
    if sparse.issparse(matrix):
        return np.argsort(matrix @ weights)
    some = slice(None, None, matrix.shape[1] // ORDERING_COLUMNS + 1)
    blocks = (matrix[rows, some] for rows in row_blocks(*matrix.shape))
    keys = [np.einsum("ij,j->i", np.where(np.isfinite(x), x, 0), weights[some]) for x in blocks]
    return np.argsort(np.concatenate(keys))


def sample_rows(matrix: Matrix) -> np.ndarray:
    """Return up to `SAMPLE_ROWS` rows, the same ones however the file was sorted."""
    return content_order(matrix)[:: matrix.shape[0] // SAMPLE_ROWS + 1]


def share_a_scale(values: np.ndarray, names: list[str] | None = None) -> bool:
    """Tell whether columns look like the pixels of a picture or the axes of an embedding."""
    if np.isnan(values).any():
        return False
    low, high = values.min(axis=0), values.max(axis=0)
    one_range = np.mean(low == low.min()) > 0.5 and np.mean(high >= high.max() * 0.95) > 0.5
    lengths = np.linalg.norm(values, axis=1)
    numbered = len({re.sub(r"\d+", "", name) for name in names or [""]}) == 1
    centred = np.mean((low < 0) & (high > 0)) > 0.9
    return bool(one_range or lengths.std() < 1e-3 * lengths.mean() or (numbered and centred))


def scaling_report(count: int, together: bool) -> str:
    if together:
        return f"Kept {counted(count, 'number column')} on the scale they share, as for pixels."
    return f"Put {counted(count, 'number column')} on one scale, so that units do not matter."


def left_out(names: list[str], kept: list[str]) -> list[str]:
    used = set(kept)
    dropped = [name for name in names if name not in used]
    return [f"Left out {listed(dropped)}: nothing there tells rows apart."] if dropped else []
