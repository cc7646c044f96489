"""From what the engine proposes to what may happen. It learns globally, and promises nothing."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from pairloom.cluster import LocalClustering
from pairloom.project.draft import Draft, commonest
from pairloom.project.partition import NONE

CENTRE_ROWS = 20_000


class Proposal:
    """New labels for the `free` rows. Each method takes back the part that breaks one rule."""

    def __init__(
        self, draft: Draft, proposed: np.ndarray, free: np.ndarray, embedding: np.ndarray
    ) -> None:
        self.draft, self.now, self.proposed, self.embedding = draft, draft.now, proposed, embedding
        self.before, self.free = self.now.labels, free & (self.now.held == NONE)
        self.labels = np.where(self.free, proposed, self.before)
        self.spares: list[int] = []
        """Clusters made for rows that had nowhere to stay."""

    def close_locked(self) -> None:
        barred = np.isin(self.labels, self.now.locked) & (self.labels != self.before)
        homeless = barred & (self.before == NONE)
        wished, which = np.unique(self.labels[homeless], return_inverse=True)
        self.spares = self.draft.new_numbers(len(wished))
        self.labels[barred] = self.before[barred]
        self.labels[homeless] = np.array(self.spares, int)[which]

    def spare_bystanders(self) -> None:
        """Once work has begun, an answer does not cut afresh what nobody has said anything about.

        Rows go to and from the clusters that hold work. But guesses are not re-cut among
        themselves, and a name does not lose most of its rows to one.
        """
        now, before, proposed = self.now, self.before, self.labels
        paired = now.pair_set.rows
        worked = np.unique([NONE, *now.kept, *before[paired], *proposed[paired]])
        in_guess = ~np.isin(proposed, worked) & (before != NONE)
        sizes = np.bincount(before + 1)
        mostly = np.flatnonzero(2 * np.bincount(before[in_guess] + 1, minlength=len(sizes)) > sizes)
        spared = np.setdiff1d(mostly - 1, np.setdiff1d(worked, list(now.names)))
        back = in_guess & np.isin(before, spared)
        labels = np.where(back, before, proposed)
        # A guess that is mostly taken back hands its other rows to where most of it went.
        for guess in np.unique(proposed[back & (proposed != before)]).tolist():
            rows = proposed == guess
            if 2 * np.count_nonzero(back & rows) > np.count_nonzero(rows):
                labels[rows & ~back & self.free] = commonest(labels[rows & back])
        count, offered = (
            np.count_nonzero(np.bincount(each + 1)[1:]) for each in (labels, proposed)
        )
        if now.n_clusters in ("auto", count) or count == offered:
            self.labels = labels

    def stop_trade_between_names(self) -> None:
        """No row goes from one name to another, either directly or by way of a guess."""
        named, home = np.setdiff1d(list(self.now.names), self.now.locked), self.now.column("home")
        origin = np.where(np.isin(self.before, named), self.before, home)
        traded = self.free & np.isin(origin, named) & np.isin(self.labels, named)
        self.labels[traded] = origin[traded]

    def stop_drift(self, model: LocalClustering, but: Collection[int] = ()) -> None:
        """Most of a cluster's home rows stay in it, and with its pinned rows stay most of it.

        The least sure leavers come back first, and paired ones last. Newcomers go back by the
        cluster that they came from, since to swallow half of it would be no better.
        """
        now, labels, before = self.now, self.labels, self.before
        home = np.where(now.aside | now.blank, NONE, now.column("home"))
        watched = np.setdiff1d(home[now.at_home], [*now.locked, *but]).tolist()
        if not watched:
            return
        size = max(labels.max(), before.max(), home.max()) + 2
        pins = np.bincount(before[now.pinned & ~now.at_home] + 1, minlength=size)[1:]
        homes = np.bincount(home + 1, minlength=size)[1:]
        moved = np.flatnonzero((labels != before) & (before != NONE))
        moved = moved[np.lexsort((model.confidence_[moved], now.pair_set.group_of(moved) >= 0))]

        def take_back(rows: np.ndarray, how_many: int) -> int:
            rows = rows[: max(how_many, 0)]
            labels[rows] = before[rows]
            return len(rows)

        while True:
            staying = np.bincount(labels[labels == home] + 1, minlength=size)[1:]
            guests = np.bincount(labels + 1, minlength=size)[1:] - staying - pins
            taken = 0
            for each in watched:
                quorum = max(now.partition.mark(each).quorum, homes[each] // 2 + 1)
                lacking = quorum - staying[each]
                excess = guests[each] + 1 - staying[each] - pins[each]
                if max(lacking, excess) <= 0:
                    continue
                moved = moved[labels[moved] != before[moved]]
                leaving = moved[(before[moved] == each) & (home[moved] == each)]
                coming = moved[(labels[moved] == each) & (home[moved] != each)]
                coming = coming[before[coming] == commonest(before[coming])]
                taken += (
                    take_back(leaving, lacking)
                    or take_back(coming, len(coming) if excess > 0 else 0)
                    or take_back(leaving, excess)
                )
            if not taken:
                return

    def honour_pairs(self) -> None:
        """Keep each must-linked group whole, and clear of those that it has a cannot-link with."""
        pairs, labels = self.now.pair_set, self.labels
        placed = labels[pairs.rows] != NONE
        rows, groups = pairs.rows[placed], pairs.group[placed]
        firm = ~self.free[rows]
        chosen = np.full(pairs.n_groups, NONE)
        clear = ~np.isin(rows, self.now.vague)
        for deciding in (slice(None), clear, clear & (labels[rows] != self.proposed[rows]), firm):
            chosen[groups[deciding]] = labels[rows[deciding]]
        fixed = np.bincount(groups[firm], minlength=pairs.n_groups) > 0
        has_clear = np.bincount(groups[clear], minlength=pairs.n_groups) > 0
        first_row = np.full(pairs.n_groups, len(labels))
        np.minimum.at(first_row, groups, rows)

        def is_as_proposed(group: int) -> bool:
            return bool(chosen[group] == self.proposed[first_row[group]])

        first, second = chosen[pairs.apart].T
        for clashing in pairs.apart[(first == second) & (first != NONE)].tolist():
            movable = [group for group in clashing if not fixed[group]]
            if movable and len(set(chosen[clashing])) == 1:
                group = min(movable, key=lambda each: (has_clear[each], is_as_proposed(each)))
                barred = set(chosen[pairs.kept_from(group)].tolist())
                chosen[group] = self._next_best(first_row[group], barred)
        labels[rows[~firm]] = chosen[groups[~firm]]

    def absorb(self, most: int, only: Collection[int] | None = None) -> None:
        """Join the closest guesses, by Ward's rule, while there are over `most` clusters."""
        labels, pairs = self.labels, self.now.pair_set
        while len(clusters := np.flatnonzero(np.bincount(labels + 1)[1:])) > most:
            guesses = np.setdiff1d(clusters, self.now.kept)
            if len(guesses) < 2:
                return
            centres, sizes = self._centres(guesses), np.bincount(labels + 1)[guesses + 1]
            cost = cdist(centres, centres, "sqeuclidean") / np.add.outer(1 / sizes, 1 / sizes)
            apart = pd.Index(guesses).get_indexer(labels[pairs.pairs[~pairs.same]].ravel())
            a, b = apart.reshape(-1, 2)[(apart.reshape(-1, 2) >= 0).all(axis=1)].T
            cost[a, b] = cost[b, a] = np.inf
            np.fill_diagonal(cost, np.inf)
            may_go = np.less_equal.outer(sizes, sizes)
            if only is not None:
                may_go = np.isin(guesses, list(only))[:, None]
            cost = np.where(may_go, cost, np.inf)
            if np.isinf(cost.min()):
                return
            gone, into = guesses[list(np.unravel_index(cost.argmin(), cost.shape))]
            labels[labels == gone] = into

    def _next_best(self, row: int, barred: set[int]) -> int:
        barred = barred | {NONE, *self.now.locked}
        for cluster in (self.proposed[row], self.before[row]):
            if cluster not in barred:
                return int(cluster)
        if len(
            others := np.setdiff1d(np.flatnonzero(np.bincount(self.labels + 1)) - 1, list(barred))
        ):
            return int(others[cdist(self.embedding[[row]], self._centres(others)).argmin()])
        return self.draft.new_numbers(1)[0]

    def _centres(self, clusters: np.ndarray) -> np.ndarray:
        one_of_each = np.zeros(self.labels.max() + 2, int)
        one_of_each[self.labels] = np.arange(len(self.labels))
        rows = np.union1d(
            one_of_each, np.arange(0, len(self.labels), len(self.labels) // CENTRE_ROWS + 1)
        )
        means = pd.DataFrame(self.embedding[rows]).groupby(self.labels[rows]).mean()
        return means.loc[clusters].to_numpy()
