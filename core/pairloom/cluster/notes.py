"""Why the number of clusters is not the one asked for."""

from pairloom.constraints import PairSet
from pairloom.constraints.colouring import cannot_fit


def count_notes(asked: int | str, used: int, pairs: PairSet) -> list[str]:
    if isinstance(asked, str) or used == asked:
        return []
    if used < asked:
        cause = "the must-links leave" if pairs.same.any() or pairs.names else "the rows make"
        cause += " only 1 distinct group" if used == 1 else f" only {used} distinct groups"
    elif used == len(pairs.names):
        cause = "there are that many names"
    elif cannot_fit(pairs.n_groups, pairs.apart, used - 1):
        cause = "the cannot-links need that many"
    else:
        cause = "no way was found to keep every cannot-link with fewer, though there may be one"
    return [f"Using {used} cluster{'s' * (used > 1)}, not {asked}: {cause}."]
