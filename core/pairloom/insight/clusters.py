"""A profile of each cluster: its size, the rows that stand for it and what sets it apart."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from pairloom.data import Dataset, Role, Schema, column_codes
from pairloom.data.features.words import joined_text
from pairloom.insight.centres import Centres, exemplars, members_by_cluster
from pairloom.insight.contrast import (
    CategoryContrast,
    Keywords,
    NumberContrast,
    Sample,
    Trait,
    keywords,
    marker_genes,
    measured,
    number_columns,
    strongest_traits,
)
from pairloom.insight.hidden_label import shown_columns
from pairloom.insight.row_cards import take_rows
from pairloom.insight.shares import share_of_rows
from pairloom.numeric.sampling import thinned
from pairloom.project import Project, Snapshot
from pairloom.project.cache import content_key
from pairloom.project.source import Source

SAMPLE_ROWS, SAMPLE_CELLS = 30_000, 2_000_000
GENE_SAMPLE_ROWS = 3000
N_EXAMPLES, N_TRAITS, N_KEYWORDS = 24, 8, 10
EXEMPLAR_POOL = 200
MAX_CATEGORIES = 1000


@dataclass(frozen=True)
class ClusterProfile:
    cluster: int
    name: str
    size: int
    share: float
    confidence: float
    """The mean over its rows."""
    typical: list[int]
    """Rows that between them stand for the cluster, the most central first."""
    borderline: list[int]
    """Its least sure rows, the least sure first."""
    rivals: list[int]
    """The second likeliest cluster of each borderline row; empty if there is no other cluster."""
    closest: list[int]
    """The other clusters, the most similar first."""
    traits: list[Trait]
    keywords: Keywords
    """Its words, or else its genes."""
    known_label: tuple[str, float] | None
    """The commonest value of the label column, and its share of the labelled rows."""

    @property
    def summary(self) -> str:
        """One line on what sets the cluster apart; empty if no column or word does."""
        parts = [", ".join([*self.keywords][:6]), *(trait.sentence for trait in self.traits[:3])]
        return "; ".join(filter(None, parts))


_latest: WeakKeyDictionary[Source, tuple[str, list[ClusterProfile]]] = WeakKeyDictionary()


def describe_clusters(project: Project, snapshot: Snapshot | None = None) -> list[ClusterProfile]:
    """Return a profile of each cluster, the largest first.

    Sizes and borderline rows come from all rows; on large data the rest comes from a sample.
    """
    snapshot = snapshot or project.snapshot()
    source = snapshot.source
    key = content_key(snapshot.labels, snapshot.confidence)
    known, profiles = _latest.get(source, ("", []))
    if known != key:
        profiles = _profiles(source, snapshot) if snapshot.sizes else []
        _latest[source] = key, profiles
    return [replace(profile, name=snapshot.name_of(profile.cluster)) for profile in profiles]


def _profiles(source: Source, snapshot: Snapshot) -> list[ClusterProfile]:
    labels, confidence, schema = snapshot.labels, snapshot.confidence, source.schema
    members = members_by_cluster(labels)
    budget = min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(schema.roles), 1))
    sample = Sample.from_members(members, GENE_SAMPLE_ROWS if source.expression else budget)
    table = take_rows(source.dataset, sample.rows)
    contrasts = _contrasts(source, table, sample)
    words = _keywords(source, table, sample)
    known_labels = _known_labels(table, schema, sample)
    centres = Centres(snapshot.embedding, labels)

    profiles = []
    for group, (cluster, rows) in enumerate(members.items()):
        borderline, rivals = _borderline(snapshot, centres, cluster, rows)
        candidates = np.setdiff1d(sample.rows[sample.groups == group], borderline)
        candidates = thinned(candidates, EXEMPLAR_POOL)
        profiles.append(
            ClusterProfile(
                cluster=cluster,
                name="",
                size=len(rows),
                share=share_of_rows(snapshot, len(rows)),
                confidence=float(confidence[rows].mean()),
                typical=candidates[exemplars(centres.embedding[candidates], N_EXAMPLES)].tolist(),
                borderline=borderline.tolist(),
                rivals=rivals,
                closest=centres.closest(cluster).tolist(),
                traits=strongest_traits(contrasts, group, N_TRAITS),
                keywords=words[group],
                known_label=known_labels[group],
            )
        )
    return sorted(profiles, key=lambda profile: -profile.size)


def _borderline(
    snapshot: Snapshot, centres: Centres, cluster: int, rows: np.ndarray
) -> tuple[np.ndarray, list[int]]:
    """Of equally sure rows, as all of a locked cluster's are, those nearest their rival lead."""
    closest, second = centres.closest(cluster), snapshot.runner_up[rows]
    # The engine has no runner-up for a row if it sees no second cluster there.
    rivals = np.where(np.isin(second, closest), second, closest[0] if len(closest) else cluster)
    lead = centres.distances(rows, rivals) - centres.distances(rows, snapshot.labels[rows])
    chosen = np.lexsort((lead, snapshot.confidence[rows]))[: min(N_EXAMPLES, len(rows) // 3)]
    return rows[chosen], rivals[chosen].tolist() if len(closest) else []


def _contrasts(
    source: Source, table: Dataset, sample: Sample
) -> list[NumberContrast | CategoryContrast]:
    contrasts: list[NumberContrast | CategoryContrast] = [
        NumberContrast(column, measured(table, column), sample) for column in number_columns(source)
    ]
    # Display-only columns count too: a cluster that is just one batch is worth knowing about.
    for column in shown_columns(source, Role.CATEGORY, Role.DISPLAY):
        if table.table[column].nunique() <= min(MAX_CATEGORIES, table.n_rows // 2):
            contrasts.append(CategoryContrast(column, *column_codes(table, column), sample))
    return contrasts


def _keywords(source: Source, table: Dataset, sample: Sample) -> list[Keywords]:
    if columns := source.schema.columns(Role.TEXT):
        return keywords(joined_text(table, columns), sample, N_KEYWORDS)
    if source.expression:
        return marker_genes(source.expression, sample, N_KEYWORDS)
    return [{} for _ in sample.clusters]


def _known_labels(table: Dataset, schema: Schema, sample: Sample) -> list[tuple[str, float] | None]:
    if not schema.label_column:
        return [None] * len(sample.clusters)
    codes, names = column_codes(table, schema.label_column)
    found: list[tuple[str, float] | None] = []
    for group in range(len(sample.clusters)):
        counts = np.bincount(codes[(sample.groups == group) & (codes >= 0)])
        found.append((names[counts.argmax()], counts.max() / counts.sum()) if len(counts) else None)
    return found
