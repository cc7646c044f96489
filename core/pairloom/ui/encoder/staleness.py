"""What a verdict rested on, and whether that has changed since."""

from pairloom.encode import StochasticKMeansEncoder
from pairloom.encode.study import Plan
from pairloom.encode.summary import Summary
from pairloom.insight.own_labels import Own, own_labels
from pairloom.project import Snapshot
from pairloom.project.cache import content_key
from pairloom.project.source import Source


def answers_key(snapshot: Snapshot) -> str | None:
    """Return a hash of the expert's pairs and labels, if there are any."""
    pairs, labels = snapshot.pair_set, own_labels(snapshot, Own.ALL)
    if not len(pairs) and not len(labels.rows):
        return None
    placed = snapshot.pinned[labels.rows]
    return content_key(pairs.pairs, pairs.same, labels.rows, labels.classes, labels.names, placed)


def settings_key(snapshot: Snapshot) -> str:
    """Return a hash of the settings that the learned representation depends on."""
    return content_key(snapshot.n_clusters, snapshot.method)


def same_data(summary: Summary, source: Source) -> bool:
    return source.key in (summary.data_key, *summary.recoded_keys)


def changes_since(summary: Summary, snapshot: Snapshot, plan: Plan) -> list[str]:
    """Return what has changed, in words. `plan` is what the page's controls now ask for."""
    if not same_data(summary, snapshot.source):
        return ["the data"]
    engine_changed = summary.settings_key not in (None, settings_key(snapshot))
    changed = {
        "your labels or pairs": summary.answers_key != answers_key(snapshot),
        "the settings": engine_changed or not _asks_the_same(plan, summary),
    }
    return [what for what, has in changed.items() if has]


def _asks_the_same(plan: Plan, summary: Summary) -> bool:
    now, then = (
        StochasticKMeansEncoder(**each.parameters).get_params() for each in (plan, summary)
    )
    return (
        now == then
        and (plan.labels and plan.labels.column) == (summary.own_labels or summary.label_column)
        and bool(plan.respected) == summary.respects_pairs
    )
