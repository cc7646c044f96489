"""A table whose samples are its columns, turned so that they are its rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from pairloom.data.cells import column_text, is_missing, parse_numbers, trimmed
from pairloom.data.dataset import Dataset
from pairloom.data.readers.headers import unique_names
from pairloom.data.texts import name_words
from pairloom.data.wording import counted, listed
from pairloom.errors import InputError

MOST_COLUMNS = 2000
"""More measurements than this become vectors, which the form does not list one by one."""
MEASURED = (
    r"(ensembl )?(gene|geneid|transcript|probe(set)?|protein|peptide|metabolite|mirna|otu|asv"
    r"|taxon|feature|variable|analyte)s?( (id|name|symbol))?|id ref|symbol"
)
MEASURED_IDS = r"ENS[A-Z]*[GT]\d+.*|\d+(_[a-z])?_at|(OTU|ASV)_?\d+"
GENE_DETAILS = r"chr|chrom(osome)?|start|end|strand|(gene |effective )?length|entrez.*"
"""What tools such as featureCounts write between a gene's name and the samples."""


def transposed_if_asked(dataset: Dataset, transpose: bool | None) -> Dataset:
    if transpose:
        return _turned(dataset)
    if transpose is None and seems_turned(dataset):
        note = "The rows are named like genes. If the samples are the columns, turn the table"
        return replace(dataset, notes=(*dataset.notes, f"{note} (--transpose)."))
    return dataset


def seems_turned(dataset: Dataset) -> bool:
    """Tell whether a table's rows are named as genes, proteins and the like are."""
    if dataset.vectors is not None or len(dataset.table.columns) < 4:
        return False
    first = dataset.table.columns[0]
    names = column_text(dataset, first).iloc[:200]
    by_title = re.fullmatch(MEASURED, name_words(first)) and names.nunique() > len(names) / 2
    return bool(by_title or names.str.fullmatch(MEASURED_IDS).mean() > 0.5)


def _turned(dataset: Dataset) -> Dataset:
    if dataset.original.annotated:
        raise InputError(f"{dataset.name} says which are its cells, so it cannot be turned.")
    if dataset.vectors is not None:
        vectors = dataset.vectors.T
        vectors = vectors.copy() if isinstance(vectors, np.ndarray) else vectors.tocsr()
        table = pd.DataFrame(index=pd.RangeIndex(vectors.shape[0]))
        return Dataset(dataset.name, table, vectors, notes=dataset.notes)
    table, commas = dataset.table, set(dataset.decimal_comma)
    numbers = {name: parse_numbers(cells, name in commas) for name, cells in table.items()}
    described = [name for name in table if _describes_rows(name, table[name], numbers[name])]
    samples = table.columns.drop(described).tolist()
    if not samples:
        raise InputError(f"{dataset.name} has no columns of numbers, so it cannot be turned.")
    titles = column_text(dataset, described[0]).tolist() if described else [""] * len(table)
    names = pd.Index(unique_names(["sample", *titles])[1:])
    values = np.array([numbers[name] for name in samples])
    worded = np.isnan(values).all(axis=0)  # such as a row that gives each sample's group
    words = table.loc[worded, samples].astype("str").fillna("").T.set_axis(names[worded], axis=1)
    rows = words.rename_axis("sample").reset_index().astype("str")
    notes = [*dataset.notes, f"Turned the table: its {counted(len(samples), 'column')} are rows."]
    if described[1:]:
        notes.append(f"Left out {listed(described[1:])}, which are not samples.")
    result = Dataset(dataset.name, rows, notes=tuple(notes))
    values, names = values[:, ~worded], names[~worded]
    if len(names) > MOST_COLUMNS:
        return replace(result, vectors=np.ascontiguousarray(values), genes=tuple(names))
    return replace(result, table=pd.concat([rows, pd.DataFrame(values, columns=names)], axis=1))


def _describes_rows(name: str, cells: pd.Series, numbers: np.ndarray) -> bool:
    if re.fullmatch(f"{MEASURED}|{GENE_DETAILS}|id|column 1", name_words(name)):
        return True
    gaps = np.isnan(numbers)
    return bool(gaps.any()) and (~is_missing(trimmed(cells[gaps]))).sum() > (~gaps).sum()
