"""How far the review has come: the rows signed off, and how many of the others are right."""

from dataclasses import dataclass

from pairloom.insight.shares import percent, share_of_rows
from pairloom.project import Snapshot

MARGINS = -0.3, 0.12


@dataclass(frozen=True)
class SignedOff:
    rows: int
    share: float
    others: int
    """The rows of the clusters that are not signed off."""
    low: float
    high: float
    """Between these lies, as a rule, the part of the others that is in the right cluster."""

    @property
    def headline(self) -> str:
        return f"{percent(self.share)} of rows signed off"

    @property
    def outlook(self) -> str:
        if not self.others:
            return ""
        return f"Of the other {self.others:,}, perhaps {self.low:.0%} to {self.high:.0%} are right"


def signed_off(snapshot: Snapshot) -> SignedOff:
    done = int(snapshot.in_locked.sum())
    others = sum(snapshot.sizes.values()) - done
    sure = float(snapshot.confidence[~snapshot.in_locked].sum()) / max(others, 1)
    low, high = (round(min(max(sure + each, 0), 1) * 20) / 20 for each in MARGINS)
    return SignedOff(done, share_of_rows(snapshot, done), others, low, high)
