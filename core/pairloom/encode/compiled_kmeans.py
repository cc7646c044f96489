"""Lloyd's K-means, compiled. It visits only the rows that might change cluster.

A row whose nearest centre leads the next by a margin cannot change until the centres have moved
that far in total (Hamerly's bounds, folded into one number a row). Cluster sums are updated by
the rows that move. Neither alters the result.
"""

import numpy as np
from numba import njit

from pairloom.encode.centred_rows import LANES, CentredRows

TILE = 128  # rows scored at a time
AHEAD = 128  # values fetched early from each row; the processor guesses the rest

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@kernel
def _dense_products(X: np.ndarray, todo: np.ndarray, C: np.ndarray, out: np.ndarray) -> None:
    """Set `out[k, t]` to `C[k] @ X[todo[t]]`, eight rows to a pass, in a loop that becomes SIMD.

    BLAS needs the scattered rows copied together first, which makes a whole run twice as slow.
    """
    # Reading a value from each cache line first lets the waits for memory overlap.
    for j in range(0, min(X.shape[1], AHEAD), LANES):
        for t, i in enumerate(todo):
            out[0, t] = X[i, j]
    for t in range(0, len(todo), 8):
        (i0, i1, i2, i3), (i4, i5, i6, i7) = _four_from(todo, t), _four_from(todo, t + 4)
        for k in range(len(C)):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = np.float32(0)
            for j in range(X.shape[1]):
                c = C[k, j]
                s0, s1 = s0 + c * X[i0, j], s1 + c * X[i1, j]
                s2, s3 = s2 + c * X[i2, j], s3 + c * X[i3, j]
                s4, s5 = s4 + c * X[i4, j], s5 + c * X[i5, j]
                s6, s7 = s6 + c * X[i6, j], s7 + c * X[i7, j]
            for place, product in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
                out[k, np.uint64(t + place)] = product


@kernel
def _four_from(rows: np.ndarray, t: int) -> tuple[int, int, int, int]:
    """The last row stands in for any past the end."""
    end = len(rows) - 1
    return rows[min(t, end)], rows[min(t + 1, end)], rows[min(t + 2, end)], rows[min(t + 3, end)]


@kernel
def _sparse_products(
    X: CentredRows, todo: np.ndarray, C: np.ndarray, shifts: np.ndarray, out: np.ndarray
) -> None:
    """The same for sparse rows, three centres to a pass. `shifts` is `C @ X.origin`."""
    data, indices, indptr, pull = X.data, X.indices, X.indptr, X.pull
    for a in range(0, len(C), 3):
        b, c = min(a + 1, len(C) - 1), min(a + 2, len(C) - 1)
        for t, i in enumerate(todo):
            u, v, w = -pull[i] * shifts[a], -pull[i] * shifts[b], -pull[i] * shifts[c]
            for cell in range(np.uint64(indptr[i]), np.uint64(indptr[i + 1])):
                x, j = data[cell], np.uint32(indices[cell])
                u, v, w = u + x * C[a, j], v + x * C[b, j], w + x * C[c, j]
            out[a, t], out[b, t], out[c, t] = u, v, w


@kernel
def nearest(
    X: CentredRows,
    todo: np.ndarray,
    C: np.ndarray,
    labels: np.ndarray,
    errors: np.ndarray,
    margins: np.ndarray,
) -> None:
    """For each row of `todo`, write its nearest centre, squared distance and lead over the next."""
    lengths, shifts = np.empty(len(C), np.float32), np.empty(len(C), np.float32)
    origin, squares = X.origin, X.squares
    for k in range(len(C)):
        length = shift = 0.0
        for j in range(C.shape[1]):
            length += np.float64(C[k, j]) ** 2
            shift += C[k, j] * origin[j]
        lengths[k], shifts[k] = length, shift
    products, own = np.empty((len(C), TILE), np.float32), np.empty(TILE, np.float32)
    for start in range(0, len(todo), TILE):
        tile = todo[start : start + TILE]
        if len(X.dense):
            _dense_products(X.dense, tile, C, products)
        else:
            _sparse_products(X, tile, C, shifts, products)
        best, first, second = labels[start:], errors[start:], margins[start:]
        for t in range(len(tile)):
            own[t] = squares[tile[t]]
        for t in range(len(tile)):
            best[t], first[t], second[t] = 0, 3e38, 3e38
        for k in range(len(C)):
            length = lengths[k]
            for t in range(len(tile)):
                score, lead, label = length - np.float32(2) * products[k, t], first[t], best[t]
                second[t] = min(second[t], max(score, lead))
                best[t] = np.int32(k) if score < lead else label
                first[t] = min(score, lead)
        for t in range(len(tile)):
            error = max(first[t] + own[t], np.float32(0))
            first[t] = error
            second[t] = np.sqrt(max(second[t] + own[t], np.float32(0))) - np.sqrt(error)


@kernel
def _move(
    X: CentredRows, todo: np.ndarray, to: np.ndarray, labels: np.ndarray, sums: np.ndarray
) -> int:
    """Give rows new labels and keep `sums` true. Its last two columns total pulls and rows."""
    dense, data, indices, indptr, pull = X.dense, X.data, X.indices, X.indptr, X.pull
    width, moved = len(X.origin), 0
    for t, i in enumerate(todo):
        if to[t] == labels[i]:
            continue
        for k, sign in ((np.uint32(labels[i]), -1.0), (np.uint32(to[t]), 1.0)):
            if k == len(sums):
                continue
            if len(dense):
                for j in range(width):
                    sums[k, j] += sign * dense[i, j]
            else:
                for cell in range(indptr[i], indptr[i + 1]):
                    sums[k, indices[cell]] += sign * data[cell]
            sums[k, width] += sign * pull[i]
            sums[k, width + 1] += sign
        labels[i] = to[t]
        moved += 1
    return moved


@kernel
def _recentre(
    C: np.ndarray, sums: np.ndarray, origin: np.ndarray, spherical: bool, steps: np.ndarray
) -> None:
    """Move each centre to the mean of its rows, and write how far it went."""
    width = len(origin)
    for k in range(len(C)):
        pulled, size = sums[k, width], sums[k, width + 1]
        if spherical:
            size = 0.0
            for j in range(width):
                size += (sums[k, j] - pulled * origin[j]) ** 2
            size = np.sqrt(size)
        step = 0.0
        if size > 1e-6:
            for j in range(width):
                value = np.float32((sums[k, j] - pulled * origin[j]) / size)
                step += np.float64(value - C[k, j]) ** 2
                C[k, j] = value
        steps[k] = np.sqrt(step)


@kernel
def lloyd(
    X: CentredRows,
    every: np.ndarray,
    C: np.ndarray,
    sums: np.ndarray,
    spherical: bool,
    max_iter: int,
    tolerance: float,
) -> int:
    """Improve the centres `C` in place, and return the number of iterations.

    `every` lists all rows. `sums`, (K, width + 2), holds any mass fixed in each cluster. It stops
    as scikit-learn does: when no row moves, or the squared steps total `tolerance` or less.
    """
    n, n_clusters = len(every), len(C)
    labels, found = np.empty(n, np.int32), np.empty(n, np.int32)
    errors, margins = np.empty(n, np.float32), np.empty(n, np.float32)
    due, doubtful = np.empty(n, np.float32), np.empty(n, np.uint32)
    steps, travelled = np.empty(n_clusters), np.empty(n_clusters, np.float32)
    labels[:], travelled[:] = n_clusters, 0
    todo = every
    for iteration in range(1, max_iter + 1):
        nearest(X, todo, C, found, errors, margins)
        moved = _move(X, todo, found, labels, sums)
        for t, i in enumerate(todo):
            due[i] = margins[t] + travelled[np.uint32(found[t])]
        for k in range(n_clusters):
            if sums[k, -1] < 0.5:  # an empty cluster takes the worst-placed row
                nearest(X, every, C, found, errors, margins)
                worst = 0
                for i in range(n):
                    if due[i] >= 0 and (due[worst] < 0 or errors[i] > errors[worst]):
                        worst = i
                found[0], due[worst] = k, -1
                moved += _move(X, every[worst : worst + 1], found, labels, sums)
        _recentre(C, sums, X.origin, spherical, steps)

        total = longest = runner_up = 0.0
        for step in steps:
            total += step**2
            longest, runner_up = max(longest, step), max(runner_up, min(longest, step))
        if moved == 0 or total <= tolerance:
            return iteration
        for k in range(n_clusters):
            travelled[k] += steps[k] + (runner_up if steps[k] == longest else longest)
        count = np.uint64(0)
        for i in range(n):
            doubtful[count] = i
            count += np.uint64(due[i] <= travelled[np.uint32(labels[i])])
        todo = doubtful[:count]
    return max_iter
