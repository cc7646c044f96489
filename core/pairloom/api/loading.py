"""From what a user hands over to a dataset, the roles of its columns and a stored project."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from pairloom.data import Dataset, Role, Schema, guess_schema, limits, read_dataset
from pairloom.data.network_shares import note_given
from pairloom.data.readers.annotated import annotated_dataset
from pairloom.data.readers.arrays import array_dataset, check_vectors
from pairloom.data.readers.frames import frame_dataset
from pairloom.data.readers.opening import explained
from pairloom.data.readers.options import ReadOptions
from pairloom.data.readers.transposing import transposed_if_asked
from pairloom.data.schema import Scaling
from pairloom.data.wording import listed
from pairloom.errors import InputError
from pairloom.project import Library, Project, inside
from pairloom.project.library import SUFFIX, check_settings

Names = str | Sequence[str]
COUNTS = "counts"


@dataclass(frozen=True)
class Columns:
    """What was said about the columns. The rest is guessed."""

    id: Names = ()
    text: Names = ()
    ignore: Names = ()
    role: Mapping[str, str] | Names = ()
    log: Names = ()
    scaling: Any = "auto"
    text_model: str = "words"
    picture_model: str = "shades"
    prefix: str = ""
    """What goes before an option's name in a message."""

    def schema(self, dataset: Dataset) -> Schema:
        if self.scaling not in (scalings := (*get_args(Scaling), COUNTS)):
            raise InputError(f"scaling must be {' or '.join(scalings)}; got {self.scaling!r}.")
        schema = guess_schema(dataset, self._roles(dataset))
        logged = tuple(self._column(dataset, "log", typed) for typed in _each(self.log))
        if others := [column for column in logged if column not in schema.columns("number")]:
            raise InputError(
                f"{self.prefix}log: {others[0]!r} is not among the columns compared as numbers."
            )
        counts = self.scaling == COUNTS or (schema.counts and self.scaling == "auto" and not logged)
        for model in (self.text_model, self.picture_model):
            note_given(str(model))
        return replace(
            schema,
            counts=counts,
            logged=logged or schema.logged,
            scaling="auto" if counts else self.scaling,
            text_model=str(self.text_model),
            picture_model=str(self.picture_model),
        )

    def _roles(self, dataset: Dataset) -> dict[str, Role]:
        shorthands = {"id": Role.ID, "text": Role.TEXT, "ignore": Role.DISPLAY}
        asked = [
            (option, typed, role)
            for option, role in shorthands.items()
            for typed in _each(getattr(self, option))
        ]
        given = self.role
        spelled = [f"{c}={r}" for c, r in given.items()] if isinstance(given, Mapping) else given
        for typed, _, word in (each.rpartition("=") for each in _each(spelled)):
            if not typed or word not in list(Role):
                raise InputError(
                    f"{self.prefix}role takes COL=ROLE, where ROLE is one of {', '.join(Role)}."
                )
            asked.append(("role", typed, Role(word)))
        roles: dict[str, Role] = {}
        for option, typed, role in asked:
            first = roles.setdefault(self._column(dataset, option, typed), role)
            if first != role and (first, role) != (Role.ID, Role.DISPLAY):  # ids are not compared
                raise InputError(f"{typed!r} is given two roles: {first} and {role}.")
        return roles

    def _column(self, dataset: Dataset, option: str, typed: str) -> str:
        # The readers tidy the spaces in a header, and the user may have copied it from the file.
        for name in (typed, " ".join(typed.split())):
            if name in dataset.table:
                return name
        raise InputError(
            f"{self.prefix}{option}: {dataset.name} has no column {typed!r}. "
            f"Its columns are {listed(dataset.table.columns, 20) or 'none'}."
        )


def open_stored(
    library: Library,
    data: Any,
    columns: Columns,
    reading: Mapping[str, Any],
    n_clusters: int | str,
    seed: int,
    method: str,
) -> Project:
    """Open one of the library's projects, copy in one from elsewhere, or make one from data."""
    check_settings(n_clusters, seed, method)  # before a long read
    if isinstance(data, str | os.PathLike) and (path := Path(data)).suffix.lower() == SUFFIX:
        if not path.is_file():
            raise InputError(f"{path}: No such file or directory")
        return library.open(path.stem) if library.holds(path) else library.adopt(path)
    dataset = as_dataset(data, reading)
    return library.create(dataset, columns.schema(dataset), n_clusters, seed=seed, method=method)


def bring_back_work(library: Library, project: Project) -> None:
    """Take in what was done inside a cluster in the app by someone who has yet to go back."""
    for work in inside.waiting(library, project):
        inside.bring_back(library, project, work.project_id, work.authors[-1])


def as_dataset(data: Any, reading: Mapping[str, Any], like: Dataset | None = None) -> Dataset:
    """Read a file or a folder, or take a table or an array; as a next one if `like` another."""
    if unknown := set(reading) - set(signature(read_dataset).parameters):
        raise InputError(f"There is no option {listed(sorted(unknown))}.")
    if isinstance(data, str | os.PathLike):
        return read_dataset(Path(data), like=like, **reading)
    if for_files := {name for name in reading if reading[name] is not None} - {
        "vectors",
        "decimal",
        "transpose",
    }:
        raise InputError(f"{listed(sorted(for_files))} can be given only with a file.")
    usual = like.original.vector_source if like else None
    options = replace(ReadOptions(**reading), usual_vectors=usual)
    if isinstance(data, pd.DataFrame):
        dataset = frame_dataset("DataFrame", data, options)
    elif _is_anndata(data):
        with explained("The AnnData", "cells", Exception):
            cells = data.to_memory() if data.isbacked else data
            dataset = annotated_dataset("AnnData", cells, options)
    elif isinstance(data, np.ndarray) or sparse.issparse(data):
        dataset = _from_array(data)
    else:
        raise InputError(
            f"Expected a path, a DataFrame, an array or an AnnData; got {type(data).__name__}."
        )
    if not dataset.n_rows:
        raise InputError(f"The {dataset.name} has no rows.")
    limits.check_shape(dataset.name, *dataset.table.shape)
    dataset = transposed_if_asked(dataset, options.transpose)
    if dataset.vectors is not None:
        check_vectors(dataset.name, dataset.vectors)
    return dataset


def _each(names: Names) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]


def _is_anndata(data: Any) -> bool:
    anndata = sys.modules.get("anndata")
    return anndata is not None and isinstance(data, anndata.AnnData)


def _from_array(array: Any) -> Dataset:
    if sparse.issparse(array):
        matrix = sparse.csr_matrix(array, dtype=np.float32, copy=True)
        return Dataset("array", pd.DataFrame(index=pd.RangeIndex(matrix.shape[0])), matrix)
    return array_dataset("array", {"array": np.array(array)})
