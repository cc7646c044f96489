"""The compiled inner loop of the neighbour search.

Distances come from differences, not from ``|x|^2 + |y|^2 - 2xy``, so float32 is enough however far
the data lies from the origin, and no result depends on how a BLAS library shares out its work.
"""

import numpy as np
from numba import njit

TILE = 128
"""Points compared at once: 50 columns of them fit the first-level cache."""


@njit(cache=True, nogil=True, fastmath={"contract"})
def _squared_distances(four: np.ndarray, tile: np.ndarray, width: int, out: np.ndarray) -> None:
    """Compare four queries with a tile, two columns a pass, in a loop that becomes SIMD code."""
    for j in range(4 * TILE):
        out[j] = 0
    for c in range(0, len(tile), 2):
        a0, a1, a2, a3 = four[0, c], four[1, c], four[2, c], four[3, c]
        b0, b1, b2, b3 = four[0, c + 1], four[1, c + 1], four[2, c + 1], four[3, c + 1]
        first, second = tile[c], tile[c + 1]
        for j in range(width):
            x, y = first[j], second[j]
            out[j] = out[j] + (x - a0) * (x - a0) + (y - b0) * (y - b0)
            out[j + TILE] = out[j + TILE] + (x - a1) * (x - a1) + (y - b1) * (y - b1)
            out[j + 2 * TILE] = out[j + 2 * TILE] + (x - a2) * (x - a2) + (y - b2) * (y - b2)
            out[j + 3 * TILE] = out[j + 3 * TILE] + (x - a3) * (x - a3) + (y - b3) * (y - b3)


@njit(cache=True, nogil=True)
def scan(
    points: np.ndarray,
    members: np.ndarray,
    member_start: np.ndarray,
    queries: np.ndarray,
    visitors: np.ndarray,
    visitor_start: np.ndarray,
    best: np.ndarray,
) -> None:
    """Offer each cell's members to the queries that visit it.

    ``best`` holds a sorted row of keys for each query and is updated in place. A key is the bits
    of a squared distance followed by the point's row, so the lower row wins a tie.
    """
    d, last = points.shape[1], best.shape[1] - 1
    even = d + d % 2
    four = np.zeros((4, even), np.float32)
    space = np.zeros((even + 5) * TILE, np.float32)
    space = space[(64 - np.int64(space.ctypes.data) % 64) // 4 :]  # whole cache lines load faster
    squared, tile = space[: 4 * TILE], space[4 * TILE : (even + 4) * TILE].reshape(even, TILE)
    bits = squared.view(np.int32)
    for cell in range(len(member_start) - 1):
        begin, end = visitor_start[cell], visitor_start[cell + 1]
        if begin == end:
            continue
        for start in range(member_start[cell], member_start[cell + 1], TILE):
            width = min(TILE, member_start[cell + 1] - start)
            for j in range(width):
                point = points[members[start + j]]
                for c in range(d):
                    tile[c, j] = point[c]
            for v in range(begin, end, 4):
                count = min(4, end - v)
                for i in range(count):
                    query = queries[visitors[v + i]]
                    for c in range(d):
                        four[i, c] = query[c]
                _squared_distances(four, tile, (width + 31) // 32 * 32, squared)
                for i in range(count):
                    keys, offered = best[visitors[v + i]], bits[i * TILE :]
                    worst = keys[last] >> 32
                    closer = 0
                    for j in range(width):
                        closer += offered[j] <= worst
                    if closer == 0:
                        continue
                    for j in range(width):
                        if offered[j] > worst:
                            continue
                        key = np.int64(offered[j]) << 32 | members[start + j]
                        if key < keys[last]:
                            place = last
                            while place > 0 and keys[place - 1] > key:
                                keys[place] = keys[place - 1]
                                place -= 1
                            keys[place] = key
                            worst = keys[last] >> 32
