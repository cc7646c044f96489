"""Suggested names for clusters and themes, from the words and columns that set them apart."""

from collections.abc import Collection
from weakref import WeakKeyDictionary

import numpy as np

from pairloom.insight.terms import Term, Terms, terms_of
from pairloom.numeric.membership import membership_matrix
from pairloom.project import Clustering
from pairloom.project.cache import content_key
from pairloom.project.shaping import MAX_NAME
from pairloom.project.source import Source

CANDIDATES, MOST_PARTS = 30, 3
SHORT_NAME = 44
MIN_COVERAGE, MIN_LIFT = 0.12, 1.3
# A second part must add this much of what the first one says, unless that is a lone word.
WORTH_ADDING = 0.2

_latest: WeakKeyDictionary[Source, tuple[str, dict[int, str]]] = WeakKeyDictionary()


def suggested_names(now: Clustering) -> dict[int, str]:
    """Return a name for each unnamed cluster that any word or column sets apart.

    The names differ from each other and from those that people gave.
    """
    key = content_key(now.labels, sorted(now.names.items()))
    known, names = _latest.get(now.source, ("", {}))
    if known != key:
        unnamed = [cluster for cluster in now.sizes if cluster not in now.names]
        names = name_groups(now.source, now.labels, unnamed, now.names.values())
        _latest[now.source] = key, names
    return dict(names)


def name_groups(
    source: Source, labels: np.ndarray, wanted: Collection[int], taken: Collection[str] = ()
) -> dict[int, str]:
    """Name the `wanted` groups of rows. The one that its best term fits best chooses first."""
    if not wanted:
        return {}
    terms = terms_of(source)
    usage = _Usage(terms, labels[terms.rows])
    used = set(map(_gist, taken))
    names = {}
    for group in sorted(set(wanted) & usage.best.keys(), key=lambda g: (-usage.clarity[g], g)):
        for parts in usage.descriptions(group):
            name = _worded([part.text for part in parts], terms.texts)
            if name and _gist(name) not in used and len(name) <= MAX_NAME:
                used.add(_gist(name))
                plain = name.partition(" ")[0].islower()  # unlike "pH" or "mt-Co1"
                names[group] = name[0].upper() + name[1:] if plain else name
                break
    return dict(sorted(names.items()))


def _worded(parts: list[str], phrases: frozenset[str]) -> str:
    """Join the parts as the texts do, if any do: "card" and "lost" become "lost card"."""
    together = (" ".join(order) for order in (parts, parts[::-1]))
    return next((phrase for phrase in together if phrase in phrases), ", ".join(parts))


def _gist(name: str) -> tuple[str, ...]:
    """Names that differ only in their order, case or plurals would be taken for each other."""
    return tuple(
        sorted(word.removesuffix("s") for word in name.casefold().replace(",", "").split())
    )


class _Usage:
    """How often each group's likeliest terms hold, in it and in every other group."""

    def __init__(self, terms: Terms, labels: np.ndarray) -> None:
        sizes = np.bincount(labels[labels >= 0])
        tally = (membership_matrix(labels, len(sizes)) @ terms.holds).tocsr()
        totals = np.asarray(tally.sum(axis=0)).ravel()
        # The standard errors that the best of this many terms would reach by chance, and one more.
        evidence = np.sqrt(2 * np.log(max(len(totals), 1))) + 1
        best, self.clarity = {}, {}
        for group in np.flatnonzero((sizes > 0) & (sizes < sizes.sum())).tolist():
            span = slice(*tally.indptr[group : group + 2])
            found, counts = tally.indices[span], tally.data[span]
            outside = _rate(totals[found] - counts, sizes.sum() - sizes[group])
            score = _telling(counts / sizes[group], outside) * terms.weights[found]
            chance = totals[found] / sizes.sum()
            error = np.sqrt(chance * (1 - chance) * (1 / sizes[group] - 1 / sizes.sum()))
            score[counts / sizes[group] - chance < evidence * error] = 0
            order = np.lexsort((found, -score))[:CANDIDATES]
            if len(order := order[score[order] > 0]):
                best[group], self.clarity[group] = found[order], score[order[0]]
        columns = np.unique(np.concatenate([np.empty(0, int), *best.values()]))
        self.best = {group: np.searchsorted(columns, found) for group, found in best.items()}
        self.terms = [terms.terms[column] for column in columns]
        self.sizes, self.weights = sizes, terms.weights[columns]
        self.rates = tally[:, columns].toarray() / np.maximum(sizes, 1)[:, None]

    def descriptions(self, group: int) -> list[list[Term]]:
        """Return ways to describe a group: the best, then longer ones, then other openings."""
        best = self.best[group]
        rates, weights = self.rates[:, best], self.weights[best]
        terms = [self.terms[column] for column in best]
        others = np.where(np.arange(len(self.sizes)) == group, 0, self.sizes)
        chosen, enough, rivals = [terms[0]], 1, others * rates[:, 0]
        while len(chosen) < MOST_PARTS:
            # The next part should tell the group from those that the name fits so far.
            mix = rivals / max(rivals.sum(), 1) + others / others.sum()
            outside = _rate(others.sum() * (mix @ rates) / mix.sum(), others.sum())
            said = frozenset().union(*(part.about for part in chosen))
            score = _telling(rates[group], outside) * weights * [not said & t.about for t in terms]
            if score[pick := int(score.argmax())] <= 0:
                break
            chosen.append(terms[pick])
            rivals = rivals * rates[:, pick]
            short = sum(len(part.text) + 2 for part in chosen) <= SHORT_NAME
            needed = " " not in terms[0].text or score[pick] >= WORTH_ADDING * self.clarity[group]
            if len(chosen) == 2 and short and needed:
                enough = 2
        longer = [chosen[:count] for count in range(enough, len(chosen) + 1)]
        return longer + [[term] for term in terms[1:]]


def _rate(count: np.ndarray, size: float) -> np.ndarray:
    return (count + 1) / (size + 2)


def _telling(inside: np.ndarray, outside: np.ndarray) -> np.ndarray:
    """Score terms by being true of most of a group, and of few of the other rows."""
    lift = np.maximum(inside / (MIN_LIFT * outside), 1)
    return np.where(inside >= MIN_COVERAGE, inside**1.5 * np.log(lift), 0)
