"""Constraint files as other tools read and write them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pairloom.constraints.pairs import components
from pairloom.data.readers.opening import explained
from pairloom.data.readers.sheets import SHEET_SUFFIXES
from pairloom.data.readers.text_encoding import read_utf8
from pairloom.errors import InputError
from pairloom.exchange.formats import documents, lines, matrix, names, sheet
from pairloom.exchange.formats.pair_file import PairFile, check_size

# Some readers walk must-links by recursion, and Python allows it about 1,000 steps.
LONGEST_WALK = 500


@dataclass(frozen=True)
class Format:
    title: str
    read_by: str
    base: int | None
    """The number of the first row, or None for a format of ids."""
    write: Callable[[pd.DataFrame, pd.Index], dict[str, bytes]]
    """From pairs with the columns of `Pair`, and the ids of all rows, to the content of files."""


FORMATS = {
    "csv": Format(
        "CSV of ids",
        "Pairloom, spreadsheets, pandas and R",
        None,
        lambda pairs, ids: {"pairs.csv": sheet.write_csv(pairs)},
    ),
    "json": Format(
        "JSON lists",
        "active-semi-supervised-clustering and PCCC",
        0,
        lambda pairs, ids: {"pairs.json": documents.write_json(_shallow(pairs))},
    ),
    "copkmeans": Format(
        "COP-Kmeans",
        "Babaki's COP-Kmeans",
        0,
        lambda pairs, ids: {"pairs.txt": lines.write_lines(_shallow(pairs), " ")},
    ),
    "skquery": Format(
        "scikit-query",
        "Pairloom and numpy.loadtxt. It is the form in which scikit-query writes pairs",
        0,
        lambda pairs, ids: {"pairs.txt": lines.write_lines(pairs, ", ")},
    ),
    "conclust": Format(
        "conclust", "R's conclust package", 1, lambda pairs, ids: sheet.write_conclust(pairs)
    ),
    "matrix": Format(
        "Matrix Market",
        "constrained spectral clustering in SciPy, MATLAB or R",
        1,
        lambda pairs, ids: {"pairs.mtx": matrix.write_matrix(pairs, len(ids))},
    ),
    "cognitivefactory": Format(
        "cognitivefactory",
        "cognitivefactory-interactive-clustering",
        None,
        lambda pairs, ids: {"pairs.json": documents.write_cognitivefactory(pairs, ids)},
    ),
}


def read_file(path: Path) -> PairFile:
    """Read one file of pairs, or a table of clusters. Its content tells the format."""
    name = path.name
    with explained(name, "a file of pairs"):
        check_size(name, path.stat().st_size)
        if path.suffix.lower() not in SHEET_SUFFIXES:
            with path.open("rb") as file:
                if file.read(2) == b"\x1f\x8b":  # its size says nothing of its size unpacked
                    raise InputError(f"{name} is gzipped. Unpack it first.")
            text = read_utf8(path)[0].decode()
            if text.lstrip().startswith(("{", "[")) or path.suffix.lower() == ".json":
                return documents.read_document(name, text)
            if text.lstrip().startswith(matrix.BANNER):
                return matrix.read_matrix(name, text)
            if lines.starts_with_numbers(text):
                return lines.read_lines(name, text, sheet.kind_in_name(name))
    table = sheet.read_cells(path)
    return (
        names.read_names(name, table) if names.ANCHORS in table else sheet.read_sheet(name, table)
    )


def _shallow(pairs: pd.DataFrame) -> pd.DataFrame:
    """Rewrite each large must-link group as a star round its best-linked row. It means the same."""
    rows, ends = np.unique(pairs.loc[pairs.same, ["row_a", "row_b"]], return_inverse=True)
    ends = ends.reshape(-1, 2)
    group, degree = components(len(rows), ends), np.bincount(ends.ravel())
    # A row with a single link ends a walk, so only the others add to its length.
    for deep in np.flatnonzero(np.bincount(group[degree > 1]) > LONGEST_WALK):
        members = rows[group == deep]
        hub = members[degree[group == deep].argmax()]
        star = pd.DataFrame({"row_a": hub, "row_b": members[members != hub], "same": True})
        pairs = pd.concat(
            [pairs.loc[~(pairs.same & pairs.row_a.isin(members)), star.columns], star]
        )
    return pairs
