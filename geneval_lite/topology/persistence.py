"""When the holes of a growing complex of edges and triangles open, and when they close."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros

from .._core.checks import Array
from .._core.compiled import compiled


class Filtration(NamedTuple):
    """A complex that grows with α. Every vertex is there from the start."""

    vertices: int
    edges: Array  # (edges, 2) vertex numbers
    edge_times: Array
    triangles: Array  # (triangles, 3); none enters before its edges
    triangle_times: Array
    alpha_max: float  # where we stop watching

    def bars(self) -> Array:
        """The H1 barcode mod 2: a row (birth, death) for each hole, cut at ``alpha_max``."""
        return h1_bars(*self)


@compiled()
def _order(times: Array) -> Array:
    """A stable ``argsort`` for times of 0 or more: numba's own would double a draw."""
    n, latest = len(times), 1e-300
    for time in times:
        latest = max(latest, time)
    ends, order = np.zeros(n + 2, np.int64), np.empty(n, np.int64)
    for time in times:  # deal them into as many buckets, which leaves little to sort
        ends[int(time / latest * n) + 1] += 1
    for bucket in range(n):
        ends[bucket + 1] += ends[bucket]
    for i in range(n):
        bucket = int(times[i] / latest * n)
        order[ends[bucket]] = i
        ends[bucket] += 1
    start = 0
    for end in ends[: n + 1]:
        if end - start > 1024:
            order[start:end] = order[start:end][
                np.argsort(times[order[start:end]], kind="mergesort")
            ]
        for i in range(start + 1, end):
            place, moved = i, order[i]
            while place > start and times[order[place - 1]] > times[moved]:
                order[place], place = order[place - 1], place - 1
            order[place] = moved
        start = end
    return order


@compiled()
def h1_bars(
    size: int, edges: Array, edge_times: Array, triangles: Array, triangle_times: Array, end: float
) -> Array:
    """The bars of a ``Filtration``, oldest first."""
    # An edge either joins two pieces or closes a loop. Number the loops from 1, oldest first.
    piece, loop_of = np.empty(size, np.int64), np.empty((size, size), np.int64)
    for v in range(size):
        piece[v] = v
    births, loops = np.empty(len(edges) + 1), 0
    for e in _order(edge_times):
        a, b = edges[e, 0], edges[e, 1]
        one, other = piece[a], piece[b]
        if one == other:
            loops += 1
            loop_of[a, b] = loop_of[b, a] = loops
            births[loops] = edge_times[e]
        else:
            loop_of[a, b] = loop_of[b, a] = 0
            for v in range(size):
                piece[v] = one if piece[v] == other else piece[v]

    # Gaussian elimination mod 2. Column l of `around` has a bit for each open hole that loop l goes
    # around. A triangle fills the youngest hole that its rim goes around, if there is one, and
    # loops around that hole then go around the rim's other holes instead.
    around, rim = np.zeros((loops // 64 + 1, loops + 1), np.int64), np.empty(loops + 1, np.int64)
    opener, deaths, holes, born = np.empty(loops, np.int64), np.full(loops, float(end)), 0, 0
    for t in _order(triangle_times):
        a, b, c, time = triangles[t, 0], triangles[t, 1], triangles[t, 2], triangle_times[t]
        ab, bc, ca = loop_of[a, b], loop_of[b, c], loop_of[c, a]
        youngest = max(ab, max(bc, ca))
        while born + 1 < youngest or (born < loops and births[born + 1] < time):
            born += 1
            around[holes >> 6, born], opener[holes] = 1 << (holes & 63), born
            holes += 1
        top = -1
        for word in range((holes + 63) >> 6):
            rim[word] = around[word, ab] ^ around[word, bc] ^ around[word, ca]
            top = word if rim[word] else top
        if youngest > born:  # most loops are filled as they close, and never get a bit
            born = youngest
            for word in range(top + 1):
                around[word, born] = rim[word]
        elif top >= 0:
            bit: int = 63 - leading_zeros(rim[top])  # type: ignore[call-arg]
            hole, row, mask = 64 * top + bit, around[top], 1 << bit
            deaths[hole] = time
            for start in range(opener[hole], born + 1, 64):
                stretch, met = row[start : start + 64], 0
                for i in range(len(stretch)):  # few loops go around any one hole; this test is SIMD
                    met |= stretch[i]
                for i in range(len(stretch) if met & mask else 0):
                    if stretch[i] & mask:
                        for word in range(top + 1):
                            around[word, start + i] ^= rim[word]

    bars, kept = np.empty((holes + loops - born, 2)), 0
    for hole in range(len(bars)):  # the loops that close after the last triangle stay open
        loop = opener[hole] if hole < holes else born + 1 + hole - holes
        bars[kept, 0], bars[kept, 1] = births[loop], deaths[hole]
        kept += bars[kept, 1] > bars[kept, 0]
    return bars[:kept]


@compiled()
def shares_alive(bars: Array, end: float) -> Array:
    """Entry i is the share of [0, end] on which exactly i bars are alive; all lie within it."""
    times, shares = bars.reshape(bars.size), np.zeros(len(bars) + 1)
    now, alive, most = 0.0, 0, 0
    for event in _order(times):
        if times[event] > now:
            shares[alive] += (times[event] - now) / end
            now, most = times[event], max(most, alive)
        alive += -1 if event % 2 else 1
    shares[0] += 1 - now / end if end else 1  # a constant cloud has end = 0
    return shares[: most + 1]
