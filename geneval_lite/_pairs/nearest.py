"""The k nearest of each point, exactly."""

from functools import cached_property

import numpy as np

from .._core.arrays import blocks
from .._core.checks import Array
from .tiles import Pairs, Tile

MOST_NEIGHBORS = 2**27  # samples × k; each takes about 32 bytes
RANKED_AT_ONCE = 2**21


def nearest(queries: Array, pool: Array | None = None, k: int = 1) -> tuple[Array, Array]:
    """Row numbers and distances, each (n, k), of the nearest in ``pool``, or of other queries."""
    return Shortlist(Pairs(queries, pool), k).fill().found


def check_neighbors_fit(count: int, k: int) -> None:
    """Refuse to hold ``k`` neighbours for each of ``count`` points if that is past the limit."""
    if count * k > MOST_NEIGHBORS:
        raise ValueError(
            f"k is too large: {k:,} neighbours for each of {count:,} samples is past "
            f"the limit of {MOST_NEIGHBORS:,} in all; pass a lower k"
        )


class Shortlist:
    """Collects a few more than ``k`` candidates for each point ``of`` a set, then ranks them."""

    def __init__(self, pairs: Pairs, k: int, *, of: str = "a", spare: int = 10) -> None:
        self.by_row, self.spare = of == "a", spare
        self.pairs = pairs = pairs if self.by_row else pairs.flipped()
        check_neighbors_fit(len(pairs.a), k)
        self.k = k + pairs.within  # within a set, each point finds itself first
        self.eligible = _copy_number(pairs.twins[1]) < self.k  # later copies lose every tie
        shape = (
            len(pairs.a),
            min(self.k + min(self.k, 16 + self.k // 4) + spare, int(self.eligible.sum()) + 1),
        )
        self.rounded: Array = np.full(shape, np.inf, pairs.dtype)
        self.index = np.zeros(shape, np.int32)
        self.norms = np.empty(len(pairs.a))

    def add(self, tile: Tile) -> None:
        if self.by_row:
            self.norms[tile.rows] = tile.row_norms
        else:
            self.norms[tile.columns] = tile.column_norms
        by_column = tile.mirrored or not self.by_row
        tile.keep_least(self.by_row, by_column, self.eligible, self.rounded, self.index)

    def fill(self) -> Shortlist:
        """Run the pass, for a caller that has nothing to share it with."""
        self.pairs.run(self)
        return self

    @cached_property
    def found(self) -> tuple[Array, Array]:
        """The row numbers and exact distances of the ``k`` nearest, once all tiles are added."""
        shape = len(self.index), self.k - self.pairs.within
        index, distance = np.empty(shape, np.int64), np.empty(shape)
        for part in blocks(len(index), RANKED_AT_ONCE // self.index.shape[1]):
            index[part], distance[part] = self._settle(part)
        return index, distance

    def _settle(self, part: slice) -> tuple[Array, Array]:
        pairs, k, points = self.pairs, self.k, np.arange(part.start, part.stop)
        rounded, candidates = self.rounded[part], self.index[part]
        kth = np.partition(rounded, k - 1)[:, k - 1].clip(0).astype(np.float64)
        reach = kth + 2.1 * pairs.error(self.norms[part], kth)  # it may be low, and a rival high
        contends = rounded <= reach[:, None]
        exact = np.full(contends.shape, np.inf)
        exact[contends] = pairs.exact(points[np.nonzero(contends)[0]], candidates[contends])
        best = np.lexsort((candidates, exact))[:, :k]
        index, distance = (np.take_along_axis(x, best, axis=1) for x in (candidates, exact))

        # Where even the last candidate contends, others may too: look again, longer and in float64.
        crowded, spare = np.flatnonzero(contends.all(axis=1)), 16 * self.spare
        for some in blocks(len(crowded), 2**22 // max(spare, pairs.a.shape[1])):
            if len(rows := crowded[some]):
                again = Pairs(pairs.a[points[rows]], pairs.b, precise=True)
                index[rows], distance[rows] = Shortlist(again, k, spare=spare).fill().found

        if pairs.within:
            itself = index == points[:, None]
            itself[:, -1] |= ~itself.any(axis=1)  # crowded out by its own copies
            index, distance = (x[~itself].reshape(-1, k - 1) for x in (index, distance))
        return index, distance


def _copy_number(twins: Array) -> Array:
    """How many identical rows come before each row."""
    order = np.argsort(twins, kind="stable")
    number = np.empty_like(twins)
    number[order] = np.arange(len(twins)) - np.searchsorted(twins[order], twins[order])
    return number
