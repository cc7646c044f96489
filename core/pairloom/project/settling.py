"""The engine's response to the log: rearranging its guesses, placing rows and finding names."""

from collections.abc import Collection

import numpy as np

from pairloom.project.clustering import Clustering
from pairloom.project.derived import ProjectModel
from pairloom.project.draft import Draft, commonest
from pairloom.project.guarantees import Proposal
from pairloom.project.overlap import continued
from pairloom.project.partition import NONE
from pairloom.project.teaching import Teaching


def settle(
    now: Clustering, model: ProjectModel, reserved: Collection[int] = ()
) -> tuple[Clustering, ProjectModel]:
    """Return clusters that await nothing, and a model that knows the work on them."""
    if now.unsettled or (now.due.any() and not now.sizes):
        now, model = _rearranged(Draft(now, reserved=reserved), model)
    elif now.due.any():
        now = _placed(Draft(now, reserved=reserved), model)
    if now.unclaimed or now.withdrawn:
        now = _named(Draft(now, reserved=reserved), model)
    return now, Teaching.from_work(now, model.blank_).given_to(model)


def _rearranged(
    draft: Draft, model: ProjectModel, growing: Collection[int] = ()
) -> tuple[Clustering, ProjectModel]:
    now = draft.now
    model = Teaching.from_work(now, model.blank_).given_to(model)
    proposal = Proposal(draft, _numbered(draft, model), ~now.aside, model.embedding_)
    proposal.close_locked()
    if now.only_answered and now.kept:
        proposal.spare_bystanders()
    if now.no_news_of_rows:
        proposal.stop_trade_between_names()
    proposal.stop_drift(model, but=growing)
    proposal.honour_pairs()
    if now.n_clusters != "auto":
        proposal.absorb(model.n_clusters_)
    draft.partition.status["unsettled"] = False
    return _accepted(draft, proposal.labels), model


def _placed(draft: Draft, model: ProjectModel) -> Clustering:
    """Only the rows that are due get a cluster; all others stay."""
    now = draft.now
    model = Teaching.from_clusters(now, model.blank_).given_to(model)
    proposal = Proposal(draft, _numbered(draft, model), now.due, model.embedding_)
    proposal.close_locked()
    proposal.stop_drift(model)
    proposal.honour_pairs()
    proposal.absorb(len(np.setdiff1d(proposal.labels, [NONE, *proposal.spares])), proposal.spares)
    return _accepted(draft, proposal.labels)


def _numbered(draft: Draft, model: ProjectModel) -> np.ndarray:
    """Return the engine's labels as cluster numbers. A guess takes its forerunner's."""
    labels, earlier, numbers = model.labels_, draft.now.labels, dict(model.cluster_names_)
    guessed = np.where(np.isin(earlier, [*numbers.values(), *draft.now.kept]), NONE, earlier)
    numbers |= continued(np.where(np.isin(labels, list(numbers)), NONE, labels), guessed)
    sizes = np.bincount(labels + 1)[1:]
    new = [each for each in np.argsort(-sizes, kind="stable").tolist() if each not in numbers]
    numbers |= zip(new, draft.new_numbers(len(new)), strict=True)
    return np.array([*(numbers[each] for each in range(len(sizes))), NONE])[labels]


def _accepted(draft: Draft, labels: np.ndarray) -> Clustering:
    now, columns = draft.now, draft.partition.columns
    # Rows that are set aside or absent must not return to a number that others may take.
    orphans = np.isin(columns["cluster"], np.setdiff1d(now.clusters, labels))
    columns["cluster"][orphans], columns["due"][orphans] = NONE, 1
    rows = np.flatnonzero(~now.aside)
    draft.put(rows, cluster=labels[rows], due=0)
    arrived = now.due & (now.labels == NONE) & ~now.novel
    settlers = np.flatnonzero(arrived & np.isin(labels, now.labels[now.at_home]))
    draft.put(settlers, home=labels[settlers])
    return now.under(draft.partition)


def _named(draft: Draft, model: ProjectModel) -> Clustering:
    """Give each name the cluster that holds most of its rows, and with them the rest.

    Of names that arrive together and would share a cluster, each gets its own.
    """
    now, claimed = draft.now, dict(draft.partition.status["claimed"])
    for name in now.withdrawn:
        del claimed[name]
        for mark in list(draft.partition.marks.values()):
            parts = f" + {mark.name} + ".replace(f" + {name} + ", " + ")
            draft.mark(mark.cluster, name=parts[3:-3])
    merged = now.labels[now.pair_table.ends[now.pair_table.made_by("merge"), 0]]
    named, taken = set(), np.zeros(len(now.ids), bool)
    for name, rows in reversed(now.unclaimed.items()):  # a row goes with its latest name
        claimed[name] = now.state.claims[name].seq
        if name in [mark.name for mark in draft.partition.marks.values()]:
            continue
        cluster = commonest(now.labels[rows])
        other = draft.partition.mark(cluster).name
        if cluster in now.names:
            name = f"{other} + {name}"
        elif other and cluster in merged:  # format 1 kept a merge only as pairs
            name = f"{name} + {other}"
        elif other or cluster == NONE:
            [cluster] = draft.new_numbers(1)
        rows = rows[~taken[rows] if (~taken[rows]).any() else slice(None)]
        stay = (now.held[rows] != NONE) | (cluster in now.locked)
        rows = rows[(now.labels[rows] == cluster) | ~stay]
        draft.put(rows, cluster=cluster, home=cluster, anchor=1, due=0)
        draft.mark(cluster, name=name)
        named.add(cluster)
        taken[rows] = True
    draft.partition.status["claimed"] = claimed
    after = draft.outcome()
    if (after.labels != now.labels).any():
        draft.partition.status["unsettled"] = True
        after = _rearranged(Draft(draft.outcome(), reserved=draft.reserved), model, named)[0]
    draft = Draft(after)
    for cluster in named:
        draft.keep(cluster, np.flatnonzero(after.anchors & (after.labels == cluster)))
    return draft.outcome()
