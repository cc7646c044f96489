"""From a dataset and its roles to the matrix that is clustered."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pairloom.data.cells import column_numbers
from pairloom.data.dataset import Dataset
from pairloom.data.features.blank import blank_rows, usual_distance, with_blanks_apart
from pairloom.data.features.categories import fit_categories
from pairloom.data.features.fitted import Encoder, Fitted
from pairloom.data.features.genes import compares_genes, fit_genes
from pairloom.data.features.mixing import total_variance, weighted
from pairloom.data.features.numbers import fit_numbers
from pairloom.data.features.objects import fit_objects
from pairloom.data.features.pictures import fit_pictures
from pairloom.data.features.sentences import fit_sentences
from pairloom.data.features.vectors import fit_vectors
from pairloom.data.features.words import fit_words
from pairloom.data.images import compared_pictures
from pairloom.data.models.catalogue import SHADES, WORDS
from pairloom.data.original import Numbering
from pairloom.data.readers.sparse_text import renumbered
from pairloom.data.schema import FEATURE_ROLES, Role, Schema
from pairloom.data.wording import counted, listed, quoted
from pairloom.errors import InputError
from pairloom.numeric.blocks import Matrix
from pairloom.numeric.progress import Progress


@dataclass(frozen=True, eq=False)
class Features:
    """One row of numbers (float32, or bytes for pixels) per row of data, and how they were made."""

    matrix: Matrix
    names: list[str]
    report: list[str]
    columns: list[str]
    encoders: list[Encoder]
    blank: np.ndarray
    """Which rows have nothing to compare."""
    blank_height: float
    """If there are such rows, how far a last feature lifts them away from the others; else 0."""
    numbering: Numbering | None
    """How a libsvm file numbered its features, so that the next one is read alike."""

    def transform(self, other: Dataset) -> Matrix:
        """Encode other rows with the same fills, scales and vocabulary."""
        return self.encode(other)[0]

    def encode(self, other: Dataset) -> tuple[Matrix, np.ndarray]:
        """Return the `matrix` and the `blank` of other rows."""
        other = renumbered(other, self.numbering)
        if absent := [column for column in self.columns if column not in other.table]:
            raise InputError(
                f"{other.name} lacks {listed(absent)}, which the clusters are based on. "
                f"Its columns are {listed(other.table.columns) or 'none'}."
            )
        matrices = [encoder.encode(other) for encoder in self.encoders]
        blank = blank_rows(other, self.encoders, matrices)
        return with_blanks_apart(_side_by_side(matrices), blank, self.blank_height), blank


def build_features(dataset: Dataset, schema: Schema, progress: Progress | None = None) -> Features:
    """Encode the columns by their roles. Sparse when the rows are only words or sparse vectors."""
    schema.check(dataset)
    progress = progress or (lambda share, words: None)
    columns = list(_fit_columns(dataset, schema, progress))
    contents = list(_fit_contents(dataset, schema, progress))
    report = [line for block in columns + contents for line in block.report]
    columns, contents = ([b for b in blocks if b.names] for blocks in (columns, contents))
    if not columns + contents:
        raise _indistinct(dataset)
    if contents and len(columns + contents) > 1:
        # However many dimensions text has, it counts for as much as all the columns together.
        variance = sum(min(total_variance(b.matrix), len(b.names)) for b in columns) or 1.0
        contents = [weighted(block, variance) for block in contents]
        report.append("Gave text, vectors and the other columns, as far as used, equal weight.")
    blocks = columns + contents
    encoders, matrices = [block.encoder for block in blocks], [block.matrix for block in blocks]
    matrix, names = _side_by_side(matrices), [name for block in blocks for name in block.names]
    blank, height = blank_rows(dataset, encoders, matrices), 0.0
    if blank.all():
        raise _indistinct(dataset)
    if blank.any():
        height = usual_distance(matrix, blank)
        names.append("nothing to compare")
        report.append(
            f"Found nothing to compare in {counted(int(blank.sum()), 'row')} (the first is row "
            f"{blank.argmax() + 1:,}): only gaps, or no words that say something. "
            "Such rows join no cluster."
        )
    if unused := schema.columns(Role.ID, Role.LABEL, Role.DISPLAY):
        report.append(f"Not used to compare rows: {listed(unused, 12)}.")
    used = schema.columns(*FEATURE_ROLES) or filter(None, [compared_pictures(dataset, schema)])
    return Features(
        with_blanks_apart(matrix, blank, height),
        names,
        report,
        list(used),
        encoders,
        blank,
        height,
        dataset.original.numbering,
    )


def own_coordinates(dataset: Dataset, schema: Schema) -> np.ndarray | None:
    """Return the (n, 2) map that came with the data, if two columns have those roles."""
    columns = schema.columns(Role.MAP_X) + schema.columns(Role.MAP_Y)
    if len(columns) != 2:
        return None
    xy = np.column_stack([column_numbers(dataset, column) for column in columns])
    if len(gaps := np.argwhere(np.isnan(xy))):
        raise InputError(
            f"{dataset.name}, row {gaps[0, 0] + 1:,}: {quoted(columns[gaps[0, 1]])} has no number, "
            f"so the row has no place on the map ({counted(len(gaps), 'such cell')} in all)."
        )
    return xy.astype(np.float32)


def _indistinct(dataset: Dataset) -> InputError:
    advice = "Compare at least one column whose values differ between rows."
    cause = "It has only one row." if dataset.n_rows == 1 else advice
    return InputError(f"{dataset.name} has nothing to tell its rows apart by. {cause}")


def _fit_columns(dataset: Dataset, schema: Schema, progress: Progress) -> Iterator[Fitted]:
    if (names := schema.columns(Role.NUMBER)) and schema.counts and dataset.vectors is None:
        yield fit_genes(dataset, schema)
    elif names:
        yield fit_numbers(dataset, schema, names, lambda share: progress(share, "Reading numbers"))
    if names := schema.columns(Role.CATEGORY):
        yield fit_categories(dataset, names)


def _fit_contents(dataset: Dataset, schema: Schema, progress: Progress) -> Iterator[Fitted]:
    if dataset.vectors is not None and schema.use_vectors:
        genes = compares_genes(dataset, schema)
        yield fit_genes(dataset, schema) if genes else fit_vectors(dataset, dataset.vectors, schema)
    if names := schema.columns(Role.TEXT):
        progress(0.0, "Reading the text")
        if schema.text_model == WORDS:
            yield fit_words(dataset, names)
        else:
            yield fit_sentences(dataset, names, schema.text_model, progress)
    if column := compared_pictures(dataset, schema):
        if schema.picture_model == SHADES:
            yield fit_pictures(dataset, column, progress)
        else:
            yield fit_objects(dataset, column, schema.picture_model, progress)


def _side_by_side(matrices: list[Matrix]) -> Matrix:
    return matrices[0] if len(matrices) == 1 else np.hstack(matrices)
