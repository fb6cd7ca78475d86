"""The relaxed witness complex: landmarks are its vertices, and every point votes on the rest.

A witness vouches for an edge or a triangle once α reaches its distance to the farthest vertex
minus its distance to the nearest landmark that is not a vertex.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from .._core.checks import Array
from .._core.compiled import compiled
from .persistence import Filtration

# A key is a squared distance whose last nine bits name its landmark, so that one SIMD minimum finds
# both. That costs the distance its 14th digit, and limits a draw to 512 landmarks.
VERTEX = 511
BLOCK = 512  # witnesses that are ranked together, within a core's cache


def witness_complex(table: Array, rows: Array, alpha_max: float) -> Filtration:
    """The complex on the landmarks whose squared distances to the witnesses are ``table[rows]``."""
    votes = _vote(table.view(np.int64), rows, alpha_max)
    edges, edge_times, triangles, times = _collect(*votes, alpha_max)
    return Filtration(len(rows), edges, edge_times, triangles, times, alpha_max)


@compiled(inline="always")
def _key_beyond(last: float, squared: int, vertex: int) -> float:
    key = np.int64(squared & ~VERTEX | vertex).view(np.float64)
    return float(key) if key > last else np.inf


@compiled(fastmath={"nnan", "nsz"})
def _rank(table: Array, rows: Array, start: int, alpha_max: float, keys: Array, d: Array) -> Array:
    """Fill row r of ``keys`` and ``d`` with the r-th nearest landmark of each witness of a block.

    Returns how many lie within α_max of its third nearest. No simplex with a vertex beyond that
    can win the witness's vote in time, so the ranking stops there.
    """
    n, top = min(BLOCK, table.shape[1] - start), len(rows) - 1
    counts, floats = np.zeros(n, np.int64), keys.view(np.float64)
    for r in range(len(rows)):
        best, last = floats[r], floats[r - 1]
        for w in range(n):
            best[w] = np.inf
        for v in range(0, len(rows), 4):  # four at a time, which spares loads and stores
            x, y, z = min(v + 1, top), min(v + 2, top), min(v + 3, top)
            to_v, to_x = table[rows[v], start:], table[rows[x], start:]
            to_y, to_z = table[rows[y], start:], table[rows[z], start:]
            for w in range(n):
                one = min(_key_beyond(last[w], to_v[w], v), _key_beyond(last[w], to_x[w], x))
                two = min(_key_beyond(last[w], to_y[w], y), _key_beyond(last[w], to_z[w], z))
                best[w] = min(best[w], min(one, two))
        for w in range(n):
            d[r, w] = math.sqrt(np.int64(keys[r, w] & ~VERTEX).view(np.float64))
        third, more = d[min(r, 2)], False
        for w in range(n):
            reached = d[r, w] - third[w] <= alpha_max
            counts[w] += reached
            more |= reached
        if not more:
            break
    return counts


@compiled(inline="always")
def _slot(high: int, middle: int, low: int) -> np.integer:
    """A triangle's place in the list of all triangles."""
    before = np.uint64(high * (high - 1) * (high - 2)) // np.uint64(6)
    return before + np.uint64((middle * (middle - 1) >> 1) + low)


@compiled(inline="always")
def _offer(triangle_at: Array, voted: Array, a: int, b: int, c: int, time: float) -> None:
    low, high = min(a, min(b, c)), max(a, max(b, c))
    middle = a + b + c - low - high
    slot, word = _slot(high, middle, low), voted[high, middle, low >> 6]
    triangle_at[slot] = min(triangle_at[slot], time) if word >> (low & 63) & 1 else time
    voted[high, middle, low >> 6] = word | 1 << (low & 63)


@compiled()
def _vote(table: Array, rows: Array, alpha_max: float) -> tuple[Array, Array, Array]:
    """For each edge and each triangle, the least relaxation that any witness needs.

    Few triangles get a vote, so only those that have a bit in ``voted`` are ever written or read.
    """
    size = len(rows)
    edge_at, triangle_at = np.full((size, size), np.inf), np.empty(_slot(size, 0, 0))
    voted, has_voted = np.zeros((size, size, size // 64 + 1), np.int64), np.zeros(size, np.int64)
    keys, d = np.empty((size + 1, BLOCK), np.int64), np.empty((size, BLOCK))
    keys[size] = np.float64(-1).view(np.int64)  # before the nearest
    for start in range(0, table.shape[1], BLOCK):
        for w, count in enumerate(_rank(table, rows, start, alpha_max, keys, d)):
            first, second = keys[0, w] & VERTEX, keys[1, w] & VERTEX
            d0, d1, d2 = d[0, w], d[1, w], d[2, w]
            if d0 == 0:  # copies of a landmark all vote alike, and a collapsed model has thousands
                if has_voted[first]:
                    continue
                has_voted[first] = 1

            # With ranks i < j < k, vertex k is the farthest, and the nearest landmark outside the
            # simplex has the first rank that the simplex leaves out: 2 for (0, 1, k), 1 for the
            # others that hold rank 0, and 0 for the rest.
            for k in range(2, count):
                _offer(triangle_at, voted, first, second, keys[k, w] & VERTEX, d[k, w] - d2)
            for k in range(1, count):
                c, far = keys[k, w] & VERTEX, d[k, w]
                if far - d1 > alpha_max:
                    break
                for i in range(k if far - d0 <= alpha_max else 1):
                    a, relaxation = keys[i, w] & VERTEX, far - (d0 if i else d1)
                    high, low = max(a, c), min(a, c)
                    edge_at[high, low] = min(edge_at[high, low], relaxation)
                    for j in range(max(i + 1, 2), k):
                        _offer(triangle_at, voted, a, keys[j, w] & VERTEX, c, relaxation)
    return edge_at, triangle_at, voted


@compiled()
def _collect(
    edge_at: Array, triangle_at: Array, voted: Array, end: float
) -> tuple[Array, Array, Array, Array]:
    """The edges and triangles that enter by ``end``, and when. A triangle waits for its edges."""
    edges, edge_times = np.empty((edge_at.size, 2), np.int64), np.empty(edge_at.size)
    triangles, times = np.empty((len(triangle_at), 3), np.int16), np.empty(len(triangle_at))
    joined = np.zeros_like(voted[0])
    e = t = 0
    for a in range(len(edge_at)):
        for b in range(a):
            if edge_at[a, b] <= end:
                edges[e, 0], edges[e, 1], edge_times[e] = a, b, edge_at[a, b]
                joined[a, b >> 6] |= 1 << (b & 63)
                e, slot = e + 1, np.int64(_slot(a, b, 0))
                for word in range((b >> 6) + 1):
                    bits = voted[a, b, word] & joined[a, word] & joined[b, word]
                    while bits:
                        c: int = 64 * word + trailing_zeros(bits)  # type: ignore[call-arg]
                        last_edge = max(edge_at[a, b], max(edge_at[a, c], edge_at[b, c]))
                        triangles[t, 0], triangles[t, 1], triangles[t, 2] = a, b, c
                        times[t] = max(triangle_at[slot + c], last_edge)
                        t, bits = t + 1, bits & (bits - 1)
    return edges[:e], edge_times[:e], triangles[:t], times[:t]
