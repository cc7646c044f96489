"""Which cards a visitor sees, and where. A card that moved would lose what is being typed in it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pairloom.insight.clusters import ClusterProfile
from pairloom.project import Snapshot
from pairloom.ui.frame import Visit
from pairloom.ui.state import remember

ORDERS: dict[str, Callable[[ClusterProfile], float]] = {
    "Largest first": lambda profile: -profile.size,
    "Smallest first": lambda profile: profile.size,
    "Least sure first": lambda profile: profile.confidence,
    "By number": lambda profile: profile.cluster,
}


@dataclass
class Arrangement:
    choice: str = ""
    places: list[int] = field(default_factory=list)
    """Clusters in the order of their cards. One that has gone keeps its place, unseen."""
    shown: set[int] = field(default_factory=set)
    nameable: set[int] = field(default_factory=set)
    """The cards with a box for a name: a colleague's name for one does not take the box away."""
    clusters: list[int] = field(default_factory=list)

    def close_gaps(self) -> None:
        self.places = [cluster for cluster in self.places if cluster in self.shown]


def arrangement(
    visit: Visit,
    snapshot: Snapshot,
    ordered: list[int],
    choice: str,
    only_unnamed: bool,
    arriving: bool,
) -> Arrangement:
    """Sort afresh only when the visitor arrives, chooses anew, or makes or removes a cluster."""
    cards = remember(f"cards:{visit.project_id}", Arrangement)
    own = visit.project.last_author == visit.author
    if arriving or choice != cards.choice or (own and snapshot.clusters != cards.clusters):
        cards.places, cards.nameable = [], set()
    cards.choice, cards.clusters = choice, snapshot.clusters
    unnamed = snapshot.sizes.keys() - snapshot.names.keys()
    cards.nameable = unnamed if own else unnamed | cards.nameable
    wanted = [cluster for cluster in ordered if cluster in cards.nameable or not only_unnamed]
    cards.places, cards.shown = list(dict.fromkeys([*cards.places, *wanted])), set(wanted)
    return cards
