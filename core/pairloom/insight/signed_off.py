"""How far the review has come: the rows signed off, and how many of the others are right."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from pairloom.insight.shares import percent, share_of_rows
from pairloom.project import ASIDE, Snapshot
from pairloom.project.cache import content_key
from pairloom.project.source import Source

# On 18 labelled sets, taught and not, the truth lay within these of the guess about 5 times in 6.
MARGINS = -0.2, 0.15
STEP = 0.05

_untaught: WeakKeyDictionary[Source, tuple[str, np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class SignedOff:
    rows: int
    share: float
    others: int
    """The rows of the clusters that are not signed off."""
    right: tuple[float, float] | None
    """The least and most of the others that are likely to be in the right cluster.

    None until something has been taught, as nobody can tell which grouping is wanted.
    """

    @property
    def headline(self) -> str:
        return f"{percent(self.share)} of rows signed off"

    @property
    def outlook(self) -> str:
        if self.right is None:
            return ""
        low, high = self.right
        rest = f"Of the other {self.others:,}" if self.rows else f"Of the {self.others:,} to review"
        return f"{rest}, perhaps {low:.0%} to {high:.0%} are right"


def signed_off(snapshot: Snapshot) -> SignedOff:
    done = int(snapshot.in_locked.sum())
    others = sum(snapshot.sizes.values()) - done
    right = None
    if others and (snapshot.kept or snapshot.pairs):
        low, high = np.round(np.clip(_guess(snapshot) + np.array(MARGINS), 0, 1) / STEP) * STEP
        right = float(low), float(high)
    return SignedOff(done, share_of_rows(snapshot, done), others, right)


def _guess(snapshot: Snapshot) -> float:
    """Corrections shake the engine's confidence but seldom leave the clusters worse."""
    source, key = snapshot.source, content_key(snapshot.n_clusters, snapshot.method, snapshot.aside)
    if source not in _untaught or _untaught[source][0] != key:
        _untaught[source] = key, snapshot.without_pairs.confidence
    others = ~snapshot.in_locked & (snapshot.labels != ASIDE)
    return float(max(sure[others].mean() for sure in (snapshot.confidence, _untaught[source][1])))
