"""What people write about whole clusters: names, descriptions and themes. No row moves."""

from collections.abc import Mapping

from pairloom.errors import InputError
from pairloom.project.draft import Draft
from pairloom.project.shaping import anchors, members, name, tidy_name
from pairloom.project.snapshot import Snapshot

MAX_DESCRIPTION = 2000


def name_many(draft: Draft, view: Snapshot, names: Mapping[int, str]) -> None:
    given = [text for text in map(tidy_name, names.values()) if text]
    if len(set(given)) < len(given):
        raise InputError("Two clusters cannot have the same name.")
    for cluster, text in names.items():
        name(draft, view, int(cluster), text)


def describe(draft: Draft, view: Snapshot, cluster: int, text: str) -> None:
    """A cluster that has a description is kept, so that the words go on fitting its rows."""
    rows = members(draft, cluster)
    if len(text := text.strip()) > MAX_DESCRIPTION:
        raise InputError(f"A description can have up to {MAX_DESCRIPTION:,} characters.")
    draft.mark(cluster, description=text)
    if text and cluster not in draft.now.kept:
        draft.keep(cluster, anchors(view, rows))


def set_themes(draft: Draft, themes: Mapping[int, str]) -> None:
    for cluster, theme in themes.items():
        members(draft, int(cluster))
        draft.mark(int(cluster), theme=tidy_name(theme))
