"""The genes of each cell or sample, as an expert reads them: allowing for depth, and logged."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data.cells import number_matrix
from pairloom.data.counts import SAMPLE_ROWS, are_gene_counts, are_logged
from pairloom.data.dataset import Dataset
from pairloom.data.schema import Role, Schema
from pairloom.data.wording import quoted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix


@dataclass(frozen=True, eq=False)
class Expression:
    genes: pd.Index
    values: Matrix
    """(rows, genes) as the file has them."""
    are_counts: bool

    def search(self, text: str, limit: int = 20) -> list[str]:
        """Return the genes whose name holds `text`: those that start with it, shortest first."""
        found = self._folded.str.find(text.strip().casefold()).to_numpy()
        genes = np.flatnonzero(found >= 0)
        order = np.lexsort((self._folded.str.len().to_numpy()[genes], found[genes] > 0))
        return self.genes[genes[order[:limit]]].tolist()

    def of_gene(self, name: str) -> np.ndarray:
        """Return one gene's float32 value in every row."""
        if name not in self.genes:
            raise InputError(f"There is no gene {quoted(name)}.")
        column = _as_rows(self.values[:, [self.genes.get_loc(name)]]).toarray().ravel()
        return np.log1p(column * self._scales) if self.are_counts else column

    def of_rows(self, rows: np.ndarray | slice) -> sparse.csr_matrix:
        """Return every gene's float32 value in some rows."""
        block = self.unlogged(rows)
        if self.are_counts:
            np.log1p(block.data, out=block.data)
        return block

    def telling(self, rows: Sequence[int], count: int) -> list[tuple[str, np.ndarray]]:
        """Return the genes that are furthest above the usual in these rows, with their values.

        The rows take turns, so that each is seen for what it is.
        """
        values = self.of_rows(np.asarray(rows)).toarray()
        excess = values - self._usual
        best = np.argsort(-excess, axis=1)[:, :count]
        raised = best.T[np.take_along_axis(excess, best, axis=1).T > 0]
        return [(self.genes[gene], values[:, gene]) for gene in pd.unique(raised)[:count]]

    def unlogged(self, rows: np.ndarray | slice) -> sparse.csr_matrix:
        """Like `of_rows`, but counts are only brought to the usual depth."""
        block = _as_rows(self.values[rows])
        if self.are_counts:
            block.data *= np.repeat(self._scales[rows], np.diff(block.indptr))
        return block

    @cached_property
    def depths(self) -> np.ndarray:
        return row_totals(self.values)

    @cached_property
    def usual_depth(self) -> float:
        return float(np.median(self.depths[self.depths > 0])) if self.depths.any() else 1.0

    @cached_property
    def _scales(self) -> np.ndarray:
        return (self.usual_depth / np.where(self.depths > 0, self.depths, 1)).astype(np.float32)

    @cached_property
    def _usual(self) -> np.ndarray:
        sample = self.of_rows(slice(None, None, self.values.shape[0] // SAMPLE_ROWS + 1))
        return np.asarray(sample.mean(axis=0)).ravel()

    @cached_property
    def _folded(self) -> pd.Index:
        return self.genes.str.casefold()


def expression_of(dataset: Dataset, schema: Schema) -> Expression | None:
    """Return all the genes that the data has, which may be more than rows are compared by."""
    annotated = dataset.original.annotated
    if annotated and annotated.values is not None:
        values = annotated.values
        return Expression(pd.Index(annotated.genes), values, are_gene_counts(values))
    return compared_expression(dataset, schema)


def compared_expression(dataset: Dataset, schema: Schema) -> Expression | None:
    if dataset.vectors is not None and (dataset.genes or schema.counts):
        numbered = [f"dimension {index + 1}" for index in range(dataset.vectors.shape[1])]
        return Expression(pd.Index(dataset.genes or numbered), dataset.vectors, schema.counts)
    if schema.counts and (columns := schema.columns(Role.NUMBER)):
        return Expression(pd.Index(columns), number_matrix(dataset, columns), True)
    return None


def row_totals(values: Matrix) -> np.ndarray:
    if isinstance(values, np.ndarray):
        return np.asarray(np.nansum(values, axis=1, dtype=np.float64))
    # SciPy would first copy all the values to the wider type.
    starts = range(0, values.shape[0], 2000)
    return np.concatenate([values[at : at + 2000] @ np.ones(values.shape[1]) for at in starts])


def in_order(
    name: str, values: Matrix, genes: Sequence[str], wanted: pd.Index, logged: bool
) -> Matrix:
    """Give another file's values the `wanted` genes as columns. One that it lacks is all zeros."""
    if are_logged(values) != logged and values.max():
        theirs, ours = ("counts", "logged values") if logged else ("logged values", "counts")
        raise InputError(f"{name} holds {theirs}, but the project's cells are {ours}.")
    if wanted.equals(pd.Index(genes)):
        return values
    found = pd.Index(genes).get_indexer(wanted)
    if np.mean(found >= 0) < 0.5:
        raise InputError(
            f"{name} has only {(found >= 0).sum():,} of the project's {len(wanted):,} genes; "
            f"it lacks {quoted(wanted[found < 0][0])}, for one."
        )
    places = (found[found >= 0], np.flatnonzero(found >= 0))
    ones = np.ones(len(places[0]), values.dtype)
    return values @ sparse.csr_matrix((ones, places), (len(genes), len(wanted)))


def _as_rows(block: Matrix) -> sparse.csr_matrix:
    """Return a float32 copy in which a gap is a gene that was not seen."""
    if isinstance(block, np.ndarray):
        return sparse.csr_matrix(np.nan_to_num(block.astype(np.float32), copy=False))
    return sparse.csr_matrix(block, dtype=np.float32, copy=True)
