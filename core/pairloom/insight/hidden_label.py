"""What may be shown of a row without giving its known label away.

The label column is hidden, and so is whatever repeats it: a copy in a column that is only shown, or
ids such as `cat/001.png`. The compared columns are the evidence, so they are always shown.
"""

import re
from functools import cache
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from pairloom.data import FEATURE_ROLES, Role, column_text
from pairloom.data.cells import trimmed
from pairloom.project.source import Source

JUDGED_ROWS = 2000
TELLING = 0.8  # of the labelled rows
FOLDER = r"^.*[/\\]"
SCRAMBLE = 618_033_988_749  # shares no factor with ten, so no two rows get the same number

_columns: WeakKeyDictionary[Source, list[str]] = WeakKeyDictionary()
_ids: WeakKeyDictionary[Source, pd.Index] = WeakKeyDictionary()


def shown_columns(source: Source, *roles: Role) -> list[str]:
    """Return the columns of these roles that a page may show, search, sort or describe rows by."""
    if source not in _columns:
        _columns[source] = _hidden_columns(source)
    return [name for name in source.schema.columns(*roles) if name not in _columns[source]]


def shown_ids(source: Source) -> pd.Index:
    """Return what to call each row on screen: its id, else its file's name, else a number."""
    if source not in _ids:
        _ids[source] = _discreet_ids(source)
    return _ids[source]


def _hidden_columns(source: Source) -> list[str]:
    schema, (rows, labels) = source.schema, _labelled(source)
    hidden = schema.columns(Role.LABEL)
    for column, role in schema.roles.items() if len(rows) else ():
        if role not in (*FEATURE_ROLES, Role.LABEL):
            cells = pd.Series(trimmed(source.dataset.table[column].take(rows)), dtype="str")
            tells = _name_tells if role in (Role.ID, Role.IMAGE) else _column_tells
            hidden += [column] if tells(cells, labels) else []
    return hidden


def _discreet_ids(source: Source) -> pd.Index:
    rows, labels = _labelled(source)
    if not len(rows) or not _name_tells(pd.Series(source.ids[rows], dtype="str"), labels):
        return source.ids
    files = source.ids.astype("str").str.replace(FOLDER, "", regex=True)
    if files.is_unique and not _name_tells(pd.Series(files[rows]), labels):
        return files
    # Files are listed folder by folder, so a row's place would tell as much as its path.
    size = 10 ** len(str(source.serials.max() + 1))
    numbers = (source.serials.astype(np.int64) + 1) * (SCRAMBLE % size) % size
    return "#" + pd.Index(numbers).astype("str")


def _labelled(source: Source) -> tuple[np.ndarray, pd.Series]:
    """Return a sample of the rows that have a known label, and their labels."""
    if not (column := source.schema.label_column):
        return np.empty(0, int), pd.Series([], dtype="str")
    labels = column_text(source.dataset, column)
    rows = np.flatnonzero(labels != "")
    rows = np.random.default_rng(0).choice(rows, min(len(rows), JUDGED_ROWS), replace=False)
    return rows, labels.take(rows).reset_index(drop=True)


def _name_tells(names: pd.Series, labels: pd.Series) -> bool:
    stems = names.str.replace(r"\d+(\.\w+)?$", "", regex=True)  # "cat_" of "cat_17.png"
    words = names.str.replace(r"\d+", "", regex=True)
    by_part = _decides(stems, labels) or _decides(words, labels)
    return by_part or _spells(names, labels) or _folder_tells(names, labels)


def _column_tells(cells: pd.Series, labels: pd.Series) -> bool:
    copies = _decides(cells, labels) and _decides(labels, cells)
    return copies or _spells(cells, labels) or _folder_tells(cells, labels)


def _folder_tells(paths: pd.Series, labels: pd.Series) -> bool:
    folders = paths.str.extract(rf"({FOLDER})[^/\\]*\.[A-Za-z]\w*$", expand=False).fillna("")
    # Among rows of one kind, as inside a cluster, nothing shows that a folder is harmless.
    return _decides(folders, labels) or (labels.nunique() == 1 and bool((folders != "").any()))


def _spells(cells: pd.Series, labels: pd.Series) -> bool:
    """Tell whether cells hold their own row's label as a word, and not just any label."""

    @cache
    def spaced(text: str) -> str:
        return " " + " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold())) + " "

    texts, own = [*map(spaced, cells.str[:500])], [*map(spaced, labels)]
    others = [*own[1:], own[0]]
    hits = np.array([[a in text, b in text] for text, a, b in zip(texts, own, others, strict=True)])
    differ = np.array(own) != np.array(others)
    telling = (hits[:, 0] & ~hits[:, 1])[differ] if differ.any() else hits[:, 0]
    return bool(telling.mean() >= TELLING)


def _decides(keys: pd.Series, values: pd.Series) -> bool:
    """Tell whether rows with the same key have the same value, far more often than any two rows."""
    values = pd.Series(pd.factorize(values)[0])
    earlier = values.groupby(keys.to_numpy()).shift().dropna()
    if len(earlier) < len(values) / 2:
        return False
    chance = (values.value_counts(normalize=True) ** 2).sum()
    agreeing = (earlier == values[earlier.index]).mean()
    return bool(chance < 1 and agreeing - chance >= TELLING * (1 - chance))
