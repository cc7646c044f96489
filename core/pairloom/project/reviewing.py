"""All that the expert decided on looking through one cluster, as one edit.

Saved one by one, each correction would let the engine change the cluster before it is locked.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pairloom.errors import InputError
from pairloom.project import labelling, shaping
from pairloom.project.draft import Draft
from pairloom.project.snapshot import Snapshot


@dataclass(frozen=True)
class Corrections:
    strangers: Sequence[int] = ()
    """Rows that do not belong in the cluster, whether they are in it or were offered for it."""
    moves: Mapping[int, int | str] = field(default_factory=dict)
    """By row, the cluster that it belongs in: a number, or a name that may be new."""

    @property
    def rows(self) -> list[int]:
        return [*self.strangers, *self.moves]


def review(
    draft: Draft, view: Snapshot, cluster: int, corrections: Corrections, name: str, lock: bool
) -> None:
    """Correct a cluster, then name it. Under another cluster's name, its rows join that one."""
    now, name = draft.now, shaping.tidy_name(name)
    shaping.members(draft, cluster)
    namesake = next((each for each, known in now.names.items() if known == name), cluster)
    # What a colleague has settled since the rows were marked stays settled.
    settled = (now.pinned | now.in_locked | now.aside) & (now.labels != cluster)
    moves = {row: to for row, to in corrections.moves.items() if not settled[row]}
    # A cluster that has dissolved since it was offered can take no rows, but they still leave.
    lost = [row for row, to in moves.items() if not isinstance(to, str) and to not in now.sizes]
    strangers = np.unique(np.array([*corrections.strangers, *lost], dtype=int))

    def then(plan: Callable[..., None], *given: Any) -> None:
        step = Draft(draft.outcome(), draft.author, draft.reserved)
        plan(step, Snapshot(step.now, view.model), *given)
        draft.changes += step.changes
        draft.partition, draft.reserved = step.partition, step.reserved

    if name and namesake == cluster:  # first, so that rows moved to this very name stay
        shaping.give_name(draft, cluster, name)
    if moves:
        then(_move, {row: to for row, to in moves.items() if row not in lost})
    if len(strangers := strangers[~settled[strangers]]):
        then(labelling.rule_out, strangers, [cluster], "review")
    if cluster not in draft.outcome().sizes:
        draft.mark(cluster, name="", locked=False)
    elif lock and namesake != cluster:
        then(_join, cluster, namesake)
    elif lock:
        then(labelling.sign_off, cluster, name)
    elif name:
        then(shaping.name, cluster, name)


def _move(draft: Draft, view: Snapshot, moves: Mapping[int, int | str]) -> None:
    homes = {text: each for each, text in draft.now.names.items()}
    arriving: dict[int, list[int]] = defaultdict(list)
    for row, target in moves.items():
        if isinstance(target, str):
            if not (text := shaping.tidy_name(target)):
                raise InputError("A label needs a name.")
            if text not in homes:
                homes[text] = shaping.new_cluster(draft)
                shaping.give_name(draft, homes[text], text)
            target = homes[text]
        arriving[target].append(row)
    for cluster, rows in arriving.items():
        if cluster not in homes.values():
            shaping.stake(draft, view, cluster, np.array(list(moves)))
        draft.pin(np.array(rows), cluster, "label" if cluster in homes.values() else "move")
    shaping.part_from_pairs(draft)


def _join(draft: Draft, view: Snapshot, cluster: int, namesake: int) -> None:
    draft.pin(shaping.members(draft, cluster), namesake, "label")
    draft.mark(cluster, name="", locked=False)
    shaping.part_from_pairs(draft)
