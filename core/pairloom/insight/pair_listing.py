"""Every stored pair as one table, with what is worth knowing about each."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import scipy.sparse as sp
from scipy.sparse.csgraph import minimum_spanning_tree

from pairloom.cluster import SLIP_TRUST
from pairloom.constraints.pairs import components
from pairloom.insight.hidden_label import shown_ids
from pairloom.insight.row_cards import find_rows
from pairloom.project import Pair, Project, Snapshot

_tables: WeakKeyDictionary[Snapshot, pd.DataFrame] = WeakKeyDictionary()


def implied_by_others(pairs: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Mark the pairs that follow from the unmarked ones. Of equivalent pairs, the first is kept."""
    rows, ends = np.unique(pairs, return_inverse=True)
    ends = ends.reshape(-1, 2)
    must, cannot = np.flatnonzero(same), np.flatnonzero(~same)
    implied = np.ones(len(ends), dtype=bool)
    by_age = sp.csr_matrix((must + 1.0, tuple(ends[must].T)), shape=(len(rows), len(rows)))
    implied[minimum_spanning_tree(by_age).data.astype(int) - 1] = False
    low, high = np.sort(components(len(rows), ends[must])[ends[cannot]]).astype(np.int64).T
    implied[cannot[np.unique(low * len(rows) + high, return_index=True)[1]]] = False
    return implied


def pair_table(snapshot: Snapshot) -> pd.DataFrame:
    """Return all stored pairs, oldest first: the fields of `Pair`, `trust` and four flags.

    The flags are `implied`, `slip`, `contradicts` and `unmatched`.
    """
    if snapshot not in _tables:
        _tables[snapshot] = _build_table(snapshot)
    return _tables[snapshot]


def as_pairs(table: pd.DataFrame) -> list[Pair]:
    return [Pair(*values) for values in table[list(Pair._fields)].itertuples(index=False)]


def search_pairs(project: Project, table: pd.DataFrame, query: str) -> pd.DataFrame:
    """Keep the pairs whose ids, rows, author or note contain the query; an exact id comes first."""
    query = query.strip()
    if not query or table.empty:
        return table
    rows = find_rows(project, query)
    found = table["row_a"].isin(rows) | table["row_b"].isin(rows)
    for column in ("author", "note"):
        found |= _contains(table[column], query)
    # The ids of rows in the data are searched as they are shown, since they may spell a label.
    named = rows[:1][shown_ids(project.source)[rows[:1]] == query]
    exact = table["row_a"].isin(named) | table["row_b"].isin(named)
    for end in ("a", "b"):
        missing = table[f"row_{end}"] < 0
        found |= missing & _contains(table[end], query)
        exact |= missing & (table[end] == query)
    return pd.concat([table[exact], table[found & ~exact]])


def _contains(cells: pd.Series, query: str) -> pd.Series:
    return cells.str.contains(query, case=False, regex=False)


def _build_table(snapshot: Snapshot) -> pd.DataFrame:
    waiting = [conflict.pair for conflict in snapshot.conflicts]
    pairs = [*snapshot.pairs, *waiting, *snapshot.unmatched]
    kinds = {"same": bool, "confirmed": bool, "row_a": int, "row_b": int}
    table = pd.DataFrame(pairs, columns=list(Pair._fields)).astype(kinds)
    in_force = table.index < len(snapshot.pairs)
    ends, same = table.loc[in_force, ["row_a", "row_b"]].to_numpy(), table["same"].to_numpy()

    table["trust"] = pd.Series(_trust(snapshot, np.sort(ends).tolist()), dtype=float)
    table["slip"] = (table["trust"] < SLIP_TRUST) & ~table["confirmed"]
    table["implied"] = False
    if len(ends):
        table.loc[in_force, "implied"] = implied_by_others(ends, same[in_force])
    table["unmatched"] = (table["row_a"] < 0) | (table["row_b"] < 0)
    table["contradicts"] = ~in_force & ~table["unmatched"]
    table.index = pd.Index(snapshot.seniority(pairs))
    return table.sort_index()


def _trust(snapshot: Snapshot, ends: Sequence[Sequence[int]]) -> list[float]:
    trust = snapshot.trust
    return [trust.get((low, high), 1.0) for low, high in ends]
