"""Dot products of chosen rows with the centres: where K-means spends most of its time.

numba's cache of `lloyd` does not notice a change here: delete `__pycache__` after making one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from pairloom.encode.rows import LANES, Rows

GROUP = 8  # rows multiplied at once
AHEAD = 128  # values fetched early from each row

kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})


@kernel
def dense_products(X: np.ndarray, todo: np.ndarray, C: np.ndarray, out: np.ndarray) -> None:
    """Set `out[k, t]` to `C[k] @ X[todo[t]]`. `out` needs room for a whole last group."""
    for t in range(0, len(todo), GROUP):
        _group_products(X, todo, t, C, out)  # type: ignore[call-arg]


@kernel
def sparse_products(
    X: Rows, todo: np.ndarray, C: np.ndarray, shifts: np.ndarray, out: np.ndarray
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


@intrinsic
def _group_products(_: Any, X: Any, todo: Any, t: Any, C: Any, out: Any) -> Any:
    """`out[:, t : t + GROUP] = C @ X[todo[t : t + GROUP]].T`, in portable vector instructions.

    A plain loop adds up each product's lanes on its own, which for short rows costs more than
    the multiplications. Here the group shares that work. The last row fills a short group.
    """
    return types.void(X, todo, types.intp, C, out), _emit_group_products


def _emit_group_products(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> None:
    X, todo, C, out = (
        context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 1, 3, 4)
    )
    t = args[2]
    index, vector = t.type, ir.VectorType(ir.FloatType(), LANES)

    def cell(matrix: Any, row: ir.Value, column: ir.Value, kind: ir.Type) -> ir.Value:
        offset = builder.add(builder.mul(row, builder.extract_value(matrix.shape, 1)), column)
        return builder.bitcast(builder.gep(matrix.data, [offset]), kind.as_pointer())

    def fold(a: ir.Value, b: ir.Value) -> ir.Value:
        """Add neighbouring lanes; those of `a` fill the first half, those of `b` the second."""
        lanes = ir.VectorType(ir.IntType(32), LANES)
        even, odd = (lanes(list(range(first, 2 * LANES, 2))) for first in (0, 1))
        return builder.fadd(builder.shuffle_vector(a, b, even), builder.shuffle_vector(a, b, odd))

    rows, last = [], builder.sub(todo.nitems, index(1))
    for member in range(2 * GROUP):
        place = builder.add(t, index(member))
        place = builder.select(builder.icmp_signed("<", place, last), place, last)
        rows.append(builder.zext(builder.load(builder.gep(todo.data, [place])), index))
    rows, coming = rows[:GROUP], rows[GROUP:]

    # The rows are scattered, so the processor cannot guess the next group. Ask for it now.
    n_centres, width = cgutils.unpack_tuple(builder, C.shape)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    prefetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
    to_read_soon = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
    reach = builder.select(builder.icmp_signed("<", width, index(AHEAD)), width, index(AHEAD))
    with cgutils.for_range_slice(builder, index(0), reach, index(LANES)) as (j, _):
        for row in coming:
            builder.call(prefetch, [cell(X, row, j, cgutils.int8_t), *to_read_soon])

    with cgutils.for_range_slice(builder, index(0), n_centres, index(1)) as (k, _):
        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in rows]
        with cgutils.for_range_slice(builder, index(0), width, index(LANES)) as (j, _):
            centre = builder.load(cell(C, k, j, vector), align=4)
            for row, total in zip(rows, totals, strict=True):
                product = builder.fmul(builder.load(cell(X, row, j, vector), align=4), centre)
                builder.store(builder.fadd(builder.load(total), product), total)
        sums = [builder.load(total) for total in totals]
        while len(sums) > 1:
            sums = [fold(a, b) for a, b in zip(sums[::2], sums[1::2], strict=True)]
        first_half = ir.VectorType(ir.IntType(32), GROUP)(list(range(GROUP)))
        result = builder.shuffle_vector(fold(sums[0], sums[0]), sums[0], first_half)
        builder.store(result, cell(out, k, t, result.type), align=4)
