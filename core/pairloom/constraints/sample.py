"""A bounded sample of a large set of pairs, which follows from the set alone."""

import numpy as np

from pairloom.constraints.pairs import PairSet

SCRAMBLERS = np.array([0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)  # SplitMix64's
N_KINDS, LEAST_OF_A_KIND = 4, 100
SCARCE = 0.1


def sample_of(pairs: PairSet, usable: np.ndarray, most: int) -> PairSet:
    """Return the set itself if it is small; else every name and about `most` of its pairs.

    The sample keeps to those of `pairs.rows` that are `usable`. Each pair has a fixed lot, so one
    more or fewer hardly changes it. Must-links and cannot-links, confirmed or not, keep their
    proportions, which the runs rely on; but a few answers are not lost in a large import.
    """
    if len(pairs) <= most:
        return pairs
    kind = np.where(np.logical_and(*usable[pairs.ends.T]), 2 * pairs.same + pairs.confirmed, -1)
    drawn = np.argsort(_lots(pairs.pairs))
    drawn = drawn[kind[drawn] >= 0]
    kind = kind[drawn]
    rare = [drawn[np.flatnonzero(kind == each)[:LEAST_OF_A_KIND]] for each in range(N_KINDS)]
    taken = np.union1d(drawn[:most], np.concatenate(rare))
    sample = pairs.with_pairs(pairs.pairs[taken], pairs.same[taken], pairs.confirmed[taken])
    if np.count_nonzero(~sample.same) > SCARCE * len(sample):
        return sample
    # So few cannot-links can hold the groups apart only if each group is still in one piece.
    bridges = _bridges(sample, pairs.group_of(sample.rows))
    same, confirmed = (
        np.pad(flags, (0, len(bridges)), constant_values=True)
        for flags in (sample.same, sample.confirmed)
    )
    return pairs.with_pairs(np.vstack([sample.pairs, bridges]), same, confirmed)


def _lots(pairs: np.ndarray) -> np.ndarray:
    lots = (pairs[:, 0] << 32 | pairs[:, 1]).astype(np.uint64)
    for scrambler in SCRAMBLERS:
        lots = (lots ^ lots >> 29) * scrambler
    return lots


def _bridges(sample: PairSet, whole: np.ndarray) -> np.ndarray:
    """Return must-links that join up again the `whole` groups that sampling broke into pieces."""
    busiest = np.argsort(-sample.degree, kind="stable")
    pieces = busiest[np.sort(np.unique(sample.group[busiest], return_index=True)[1])]
    _, hubs, which = np.unique(whole[pieces], return_index=True, return_inverse=True)
    ends = np.column_stack([pieces[hubs][which], pieces])
    return sample.rows[ends[ends[:, 0] != ends[:, 1]]]
