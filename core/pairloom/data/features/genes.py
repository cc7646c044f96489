"""Counts as features, by scanpy's usual steps: depth, log, variable genes, principal components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import number_matrix
from pairloom.data.counts import LARGEST_LOG, are_logged
from pairloom.data.dataset import Dataset
from pairloom.data.expression import Expression, compared_expression, in_order
from pairloom.data.features.fitted import Fitted, content_order
from pairloom.data.schema import Schema
from pairloom.data.wording import counted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix, row_blocks

if TYPE_CHECKING:
    from pairloom.numeric.reduce import Projection

VARIABLE_GENES, MEAN_BINS, COMPONENTS = 2000, 20, 50
FEWEST_GENES = 100
"""Fewer values a row, such as a panel of proteins, are compared as any other vectors."""
PROJECTED_ROWS = 20_000  # that the principal components are taken from
BLOCK_CELLS = 1 << 24


@dataclass(frozen=True)
class Genes:
    genes: pd.Index
    in_table: bool
    came_logged: bool
    depth: float | None
    """The total that a row's counts are brought to; None if the values came normalised."""
    variable: np.ndarray
    projection: "Projection"

    def encode(self, dataset: Dataset) -> Matrix:
        return self.projection.transform(_compared(self.read(dataset), self.variable, self.depth))

    def read(self, dataset: Dataset) -> Expression:
        vectors = dataset.vectors
        if self.in_table:
            vectors = number_matrix(dataset, self.genes)
        elif vectors is not None and dataset.genes:
            vectors = in_order(dataset.name, vectors, dataset.genes, self.genes, self.came_logged)
        if vectors is None or vectors.shape[1] != len(self.genes):
            raise InputError(f"{dataset.name} needs values for {counted(len(self.genes), 'gene')}.")
        return Expression(self.genes, vectors, self.depth is not None)

    def blank_among(self, rows: np.ndarray, dataset: Dataset) -> np.ndarray:
        return rows[:0] if self.depth is None else rows[self.read(dataset).depths[rows] == 0]


def compares_genes(dataset: Dataset, schema: Schema) -> bool:
    """Tell whether the vectors are counts, or many genes that were normalised already."""
    if schema.counts or dataset.vectors is None:
        return schema.counts
    if len(dataset.genes) < FEWEST_GENES or schema.scaling != "auto":
        return False
    least, most = _range(dataset.vectors)
    return least < 0 or most <= LARGEST_LOG


def fit_genes(dataset: Dataset, schema: Schema) -> Fitted:
    from pairloom.numeric.reduce import principal_components  # SciPy's solvers are slow to import

    expression = compared_expression(dataset, schema)
    assert expression
    width, noun = len(expression.genes), "gene" if dataset.genes else "column"
    is_scaled = _range(expression.values)[0] < 0
    if is_scaled and schema.counts:
        raise InputError(f"{dataset.name} has negative numbers, so they cannot be taken as counts.")
    depth = expression.usual_depth if schema.counts else None
    variable = np.arange(width)
    if width > VARIABLE_GENES and not is_scaled:
        variable = variable_genes(expression, VARIABLE_GENES)
    compared = _compared(expression, variable, depth)
    rows = content_order(compared)[:: dataset.n_rows // PROJECTED_ROWS + 1]
    projection = principal_components(compared[rows], COMPONENTS)
    matrix = projection.transform(compared)
    report = [
        f"Took the {counted(width, noun)} as normalised already."
        if depth is None
        else f"Took the {counted(width, noun)} as counts: brought each row to the same total "
        f"({depth:,.0f}), so that depth does not matter, and used a log scale."
    ]
    if len(variable) < width:
        report.append(f"Compared the {counted(len(variable), noun)} that vary most.")
    if isinstance(expression.values, np.ndarray) and (gaps := np.isnan(expression.values).sum()):
        report.append(f"Took {counted(int(gaps), 'gap')} as 0.")
    names = [f"component {index + 1}" for index in range(matrix.shape[1])]
    in_table, came_logged = dataset.vectors is None, are_logged(expression.values)
    encoder = Genes(expression.genes, in_table, came_logged, depth, variable, projection)
    return Fitted(matrix, names, report, encoder)


def variable_genes(expression: Expression, count: int) -> np.ndarray:
    """Return the genes that vary most for their mean, as Seurat and scanpy choose them."""
    n_rows, width = expression.values.shape
    sums, squares = np.zeros(width), np.zeros(width)
    for rows in row_blocks(n_rows, width, BLOCK_CELLS):
        block = expression.unlogged(rows)
        if not expression.are_counts:
            np.expm1(block.data, out=block.data)
        block, ones = block.astype(np.float64), np.ones(block.shape[0])
        sums += ones @ block
        block.data **= 2
        squares += ones @ block
    mean = np.maximum(sums / n_rows, 1e-12)
    variance = (squares / n_rows - (sums / n_rows) ** 2) * n_rows / max(n_rows - 1, 1)
    dispersion = np.log(pd.Series(variance / mean).where(variance > 0))
    alike = dispersion.groupby(pd.cut(np.log1p(mean), MEAN_BINS, labels=False))
    spread = alike.transform("std")
    excess = ((dispersion - alike.transform("mean")) / spread).mask(spread.isna(), 1.0)
    ranked = excess[dispersion.notna()].dropna().nlargest(count).index.to_numpy()
    return np.sort(ranked) if len(ranked) else np.arange(count)


def _compared(expression: Expression, variable: np.ndarray, depth: float | None) -> Matrix:
    """Return the variable genes' logs, at the `depth` that the encoder was fitted with."""
    values = expression.values
    kept = (values if len(variable) == values.shape[1] else values[:, variable]).astype(np.float32)
    cells = np.nan_to_num(kept.data if sparse.issparse(kept) else kept, copy=False)
    if depth is not None:
        scales = (depth / np.maximum(expression.depths, 1e-30)).astype(np.float32)
        if isinstance(kept, np.ndarray):
            cells *= scales[:, None]
        else:
            cells *= np.repeat(scales, np.diff(kept.indptr))
        np.log1p(np.maximum(cells, 0, out=cells), out=cells)
    return kept


def _range(values: Matrix) -> tuple[float, float]:
    cells = values if isinstance(values, np.ndarray) else values.data
    return np.fmin.reduce(cells, None, initial=0), np.fmax.reduce(cells, None, initial=0)
