"""Must-link and cannot-link pairs: what they imply, and how to honour them."""

from pairloom.constraints.contradictions import ContradictionError
from pairloom.constraints.pairs import PairSet

__all__ = ["ContradictionError", "PairSet"]
