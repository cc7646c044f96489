"""What the work done inside a cluster does to a draft of the whole project."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pairloom.cluster.estimator import MAX_CLUSTERS
from pairloom.errors import InputError
from pairloom.project import leftovers
from pairloom.project.changes import Amend, Link, Mark, SetAside, Skip, Unlink
from pairloom.project.clustering import Clustering
from pairloom.project.draft import Draft, commonest
from pairloom.project.pairs import Pair
from pairloom.project.partition import NONE, Partition
from pairloom.project.restoring import copy_pins
from pairloom.project.shaping import MAX_NAME, anchors, give_name
from pairloom.project.snapshot import Snapshot
from pairloom.project.state import State


@dataclass(frozen=True)
class InsideWork:
    """A project of some of the rows, which have the same serial numbers as in the whole."""

    now: Snapshot
    taken: Clustering | None
    """How it stood when the whole last agreed with it. Only what has changed since is brought."""
    theme: str
    prefix: str
    """Put before its names, so that "male" can be given inside each species."""


def subdivide(draft: Draft, work: InsideWork) -> None:
    """Make the clusters worked on inside clusters of the whole, with their names, labels and pairs.

    The rest stays together, as the cluster that was opened.
    """
    whole, (inner, base, rest) = draft.now, _with_one_rest(work)
    at = pd.Index(whole.source.serials).get_indexer(inner.source.serials)
    if (at < 0).all():
        raise InputError(f"No row of {work.theme} is in the data any more.")
    labels = np.where(at < 0, NONE, whole.labels[at])
    base, numbers = _agreed(base, labels, rest)
    origin, lasting = NONE if numbers else commonest(labels), NONE
    if origin != NONE and np.count_nonzero(labels == origin) > whole.sizes[origin] / 2:
        # A few labels do not vouch for the rest, once the kinds inside have names of their own.
        if len(inner.sizes) <= 2 or whole.at_home[whole.members(origin)].any():
            lasting = rest
        elif rest in inner.sizes and whole.n_clusters != "auto" and not inner.at_home.any():
            inner = leftovers.shared_out(inner, rest)  # or a fixed number would keep it for good
        numbers = {rest if rest in inner.sizes else commonest(inner.labels): origin}
    fresh = [cluster for cluster in inner.sizes if cluster not in numbers]
    if len(whole.sizes) + len(fresh) > MAX_CLUSTERS:
        raise InputError(f"A project can have up to {MAX_CLUSTERS} clusters. Merge some first.")
    numbers |= dict(zip(fresh, draft.new_numbers(len(fresh)), strict=True))

    moving = _to_follow(whole, inner, base, at, [origin, *numbers.values()])
    if len(aside := at[moving & inner.aside & ~whole.aside[at]]):
        draft.changes.append(SetAside(whole.ids[aside].tolist()))
    divided = len(inner.sizes) > 1 or bool(base.sizes)
    if divided and origin in numbers.values() and lasting not in inner.sizes:
        _make_way(draft, origin, at)
    for cluster in numbers.keys() - inner.sizes.keys():
        draft.partition.apply([Mark(numbers[cluster])])
    for cluster in inner.sizes:
        rows, number = np.flatnonzero(moving & (inner.labels == cluster)), numbers[cluster]
        draft.place(at[rows], number)
        # A label of the whole cluster does not say which part its row is in.
        draft.put(at[rows[inner.pinned[rows] | (divided and cluster != lasting)]], pin=NONE)
        pins = inner.column("pin")[rows]
        copy_pins(draft, at[rows], pins, inner.partition.pins.values(), {cluster: number})
    for cluster in inner.sizes:
        rows, number = inner.members(cluster), numbers[cluster]
        rows = rows[(at[rows] >= 0) & (draft.get("cluster")[at[rows]] == number)]
        if divided and cluster == lasting:
            draft.mark(number, theme=work.theme)
        elif divided and cluster not in base.sizes:
            heritage = replace(whole.partition.mark(origin), name="", theme=work.theme, quorum=0)
            draft.partition.apply([replace(heritage, cluster=number)])
            draft.put(at[rows], home=NONE, anchor=0)
        # Labels vouch for no other row, so the whole may go on correcting the guesses around them.
        vouched = inner.at_home[rows].any() or not inner.labelled.any()
        if cluster == rest:
            vouched = divided and (draft.get("home")[at[rows]] == number).any()
        if vouched:
            draft.keep(number, at[np.union1d(anchors(inner, rows), rows[whole.pinned[at[rows]]])])
    for cluster in inner.sizes:
        _copy_mark(draft, work, base.partition.mark(cluster), numbers[cluster])
    draft.overrule_pairs()
    _copy_pairs(draft, inner, base, at)


def _with_one_rest(work: InsideWork) -> tuple[Snapshot, Clustering, int]:
    """Return the inside as it is and as it was taken, and the number of its untouched rest."""
    taken = work.taken or _nothing(work.now)
    rest = max(work.now.partition.numbers() | taken.partition.numbers()) + 1
    inner = Snapshot(leftovers.joined(work.now, rest), work.now.model)
    return inner, leftovers.joined(taken, rest), rest


def _nothing(like: Clustering) -> Clustering:
    return Clustering(-1, like.source, State("auto"), Partition())


def _agreed(base: Clustering, labels: np.ndarray, rest: int) -> tuple[Clustering, dict[int, int]]:
    """Return what the whole still has of the inside, and its number for each of those clusters."""
    numbers = {cluster: commonest(labels[base.members(cluster)]) for cluster in base.sizes}
    parts = {cluster: number for cluster, number in numbers.items() if cluster != rest}
    if not parts or len({*parts.values()} - {NONE}) < len(parts):  # undone, or merged since
        return _nothing(base), {}
    return base, parts if numbers.get(rest) in {NONE, *parts.values()} else numbers


def _to_follow(
    whole: Clustering, inner: Clustering, base: Clustering, at: np.ndarray, own: list[int]
) -> np.ndarray:
    """Tell which rows changed inside. A guess gives way to what was decided outside meanwhile."""
    changed = (inner.labels != base.labels) | (inner.aside != base.aside)
    changed |= inner.column("pin") != base.column("pin")
    elsewhere = np.isin(whole.labels[at], np.setdiff1d(whole.kept, own))
    decided = elsewhere | (whole.aside[at] & ~base.aside)
    vouched = inner.pinned | inner.aside | (inner.pair_set.group_of(np.arange(len(at))) >= 0)
    return changed & (at >= 0) & (vouched | ~decided) & ~(elsewhere & whole.in_locked[at])


def _make_way(draft: Draft, cluster: int, at: np.ndarray) -> None:
    """The engine finds a part for the rows that joined the cluster after it was opened."""
    joined = np.setdiff1d(draft.now.members(cluster), at)
    draft.put(joined[draft.now.held[joined] == NONE], cluster=NONE, home=NONE, anchor=0, due=1)


def _copy_mark(draft: Draft, work: InsideWork, was: Mark, number: int) -> None:
    mark = work.now.partition.mark(was.cluster)
    if mark.name != was.name:
        give_name(draft, number, mark.name and _free_name(draft, work, mark.name, number))
    if mark.description != was.description:
        draft.mark(number, description=mark.description)
    if mark.theme != was.theme:
        draft.mark(number, theme=_under(work.theme, mark.theme) if mark.theme else work.theme)
    if mark.locked != was.locked:
        draft.mark(number, locked=mark.locked, locked_by=mark.locked_by, locked_at=mark.locked_at)


def _free_name(draft: Draft, work: InsideWork, name: str, number: int) -> str:
    others = set(np.unique(draft.get("cluster")).tolist()) - {number}
    taken = {draft.partition.mark(cluster).name for cluster in others}
    numbered = f"{name[: MAX_NAME - 10]} ({number + 1})"
    choices = _under(work.prefix, name), _under(work.theme, name)
    return next((choice for choice in choices if choice not in taken), numbered)


def _under(title: str, name: str) -> str:
    joined = f"{title}: {name}"
    return name if title.casefold() in name.casefold() or len(joined) > MAX_NAME else joined


def _copy_pairs(draft: Draft, inner: Clustering, base: Clustering, at: np.ndarray) -> None:
    def outside(*ids: str) -> list[str]:
        rows = inner.rows_of(ids)
        return [
            draft.now.ids[at[row]] if min(row, at[row]) >= 0 else known
            for known, row in zip(ids, rows, strict=True)
        ]

    before, after = base.state.pairs, inner.state.pairs
    for key, pair in before.items():
        if after.get(key) != pair:
            a, b = outside(pair.a, pair.b)
            draft.changes.append(Unlink(a, b, pair.same))
    for key, pair in after.items():
        if before.get(key) != pair:
            a, b = outside(pair.a, pair.b)
            draft.changes += restated(pair._replace(a=a, b=b))
    skipped = set(base.state.skipped)
    draft.changes += [Skip(*outside(*ends)) for ends in inner.state.skipped if ends not in skipped]


def restated(pair: Pair) -> list[Link | Amend]:
    """Return the changes that give another project this very pair."""
    link = Link(*pair[:4], pair.source, pair.note or None, pair.author, pair.created_at)
    return [link, *[Amend(*pair[:3], overruled=True)] * pair.overruled]
