"""One pass over all pairs of points, a tile at a time, in bounded memory.

Squared distances come from a matrix product, ``|a|² + |b|² − 2 a·b``, which is fast but rounds.
Every tile therefore knows how far off it can be, and a comparison that falls within that margin is
settled by :meth:`Pairs.exact`. Metrics share a pass by reading the same tiles, in
:meth:`Pairs.run` or in a plain loop:

>>> points = np.array([[0.0], [3.0], [4.0]])
>>> [float(tile.squared.max()) for tile in Pairs(points)]
[16.0]
"""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from .._core.arrays import blocks, first_twins
from .._core.checks import Array
from .._core.threads import borrowed_threads, in_parallel
from .loops import distances, keep_least

# Kernel values from squared distances, the squared lengths of both ends, and numpy or torch.
type Kernel = Callable[[Any, Any, Any, Any], Any]

TILE_ROWS = 1024
SMALL_JOB = 2**27  # multiply-adds; below this float64 costs nothing that anyone would notice


@dataclass(frozen=True)
class Tile:
    """Squared distances from ``a[rows]`` to ``b[columns]``, rounded and possibly just below 0.

    Within one set only the upper triangle of tiles is visited. A ``mirrored`` tile stands for its
    transpose as well; a ``diagonal`` one holds both orders of its pairs, and the self-pairs.
    The three methods are all that the reductions ask of a tile, so they are what a device replaces.
    """

    rows: slice
    columns: slice
    squared: Array
    row_norms: Array  # squared distances from the centre, which set the rounding error
    column_norms: Array
    mirrored: bool
    diagonal: bool

    def below(self, limits: Array) -> tuple[Array, Array]:
        """The flat places and values of entries up to ``limits``, which is a row or a column."""
        places = np.flatnonzero(self.squared <= limits)
        return places, self.squared.take(places)

    def keep_least(self, by_row: bool, by_column: bool, eligible: Array, *heaps: Array) -> None:
        """Offer the entries to the heap of their row, of their column, or both."""
        corner = self.rows.start, self.columns.start
        keep_least(self.squared, *corner, by_row, by_column, eligible, *heaps)

    def sums(self, kernel: Kernel, a_lengths: Array, b_lengths: Array) -> tuple[Array, Array]:
        """The row and column sums of a kernel, without the self-pairs."""
        by_row, by_column = np.empty(len(a_lengths)), np.zeros(len(b_lengths))
        for part in blocks(len(by_row), 2**15 // len(by_column)):  # what a core's cache holds
            values = kernel(self.squared[part], a_lengths[part, None], b_lengths, np)
            if self.diagonal:
                np.fill_diagonal(values[:, part], 0)
            by_row[part] = values.sum(axis=1, dtype=np.float64)
            by_column += values.sum(axis=0, dtype=np.float64)
        return by_row, by_column


class Reader(Protocol):
    """A metric's running totals."""

    def add(self, tile: Tile) -> None: ...


class Pairs:
    """All pairs of a row of ``a`` and a row of ``b``, or of two rows of ``a``; iterate for tiles.

    The arrays must have passed the shared input check. Products are taken in float32 where that
    can tell the points apart, and in float64 otherwise or when ``precise`` is set.
    """

    def __init__(
        self,
        a: Array,
        b: Array | None = None,
        *,
        precise: bool = False,
        tile_rows: int | None = None,
        twins: tuple[Array, Array] | None = None,
    ) -> None:
        if twins:
            self.twins = twins
        self.tile_rows = tile_rows or TILE_ROWS
        self.a, self.b, self.within = a, a if b is None else b, b is None
        self.centre = np.median(a[_sample(a, 31)], axis=0)  # a median: outliers cannot drag it
        self.dtype: type = np.float32
        if precise or not self._float32_will_do():
            self.dtype = np.float64

    def __iter__(self) -> Iterator[Tile]:
        return self.map(lambda tile: tile)

    def map[Result](self, function: Callable[[Tile], Result]) -> Iterator[Result]:
        """``function`` of every tile, in order; it runs on several threads at once."""
        rows, columns = (blocks(len(x), self.tile_rows) for x in (self.a, self.b))
        spans = ((r, c) for r in rows for c in columns if not self.within or r.start <= c.start)
        return in_parallel(lambda span: function(self._tile(*span)), spans)

    def run(self, *readers: Reader) -> None:
        """One pass, in which every reader sees every tile."""
        for tile in self:
            for reader in readers:
                reader.add(tile)

    def flipped(self) -> Pairs:
        """The same pairs, seen from ``b``."""
        other = copy(self)
        other.a, other.b, other.twins = self.b, self.a, (self.twins[1], self.twins[0])
        return other

    def error(self, norms: Array, squared: Array) -> Array:
        """The most that a tile's entry can be off, from its true value and the norm of either end.

        Sums of d terms are off by at most about d·eps·(|a|² + |b|²), and |b|² ≤ 2|a|² + 2|a − b|².
        """
        number = np.finfo(self.dtype)
        eps = float(number.eps) + 2 * float(np.finfo(np.float64).eps)  # `exact` rounds too
        size = 3 * norms.astype(np.float64) + 2 * squared
        return (self.a.shape[1] + 16) * (1.01 * eps * size + 4 * float(number.tiny))

    def exact(self, i: Array, j: Array) -> Array:
        """The distances from ``a[i]`` to ``b[j]``, from differences in float64."""
        a, b = (np.lib.stride_tricks.as_strided(x, writeable=False) for x in (self.a, self.b))
        i, j = self.twins[0][i], self.twins[1][j]
        parts = blocks(len(i), 2**24 // a.shape[1])
        return np.concatenate(list(in_parallel(lambda p: distances(a, b, i[p], j[p]), parts)))

    def sharpen(self, tile: Tile) -> None:
        """Measure a tile's close pairs again, in place: a matrix product loses their digits."""
        close = np.flatnonzero(tile.squared < 1e-6 * tile.row_norms[:, None])
        if len(close):
            i, j = np.divmod(close, len(tile.column_norms))
            tile.squared[i, j] = self.exact(i + tile.rows.start, j + tile.columns.start) ** 2

    @cached_property
    def twins(self) -> tuple[Array, Array]:
        """:func:`first_twins` of both sets."""
        of_a = first_twins(self.a)
        return of_a, of_a if self.within else first_twins(self.b)

    def _centred(self, points: Array) -> Array:
        wide = np.result_type(points, self.centre, self.dtype)
        return np.subtract(points, self.centre, dtype=wide).astype(self.dtype, copy=False)

    def _tile(self, rows: slice, columns: slice) -> Tile:
        diagonal = self.within and rows == columns
        a = self._centred(self.a[rows])
        b = a if diagonal else self._centred(self.b[columns])
        a_norms, b_norms = np.vecdot(a, a), np.vecdot(b, b)
        squared = a @ b.T  # when b is a, NumPy computes one triangle only
        squared *= -2
        squared += a_norms[:, None]
        squared += b_norms
        mirrored = self.within and not diagonal
        return Tile(rows, columns, squared, a_norms, b_norms, mirrored, diagonal)

    def _float32_will_do(self) -> bool:
        """Whether float32 is safe from overflow and would leave few comparisons in doubt."""
        if self.a.size * len(self.b) < SMALL_JOB or self.a.shape[1] > 4096:
            return False
        sets = [self.a] if self.within else [self.a, self.b]
        if max(max(x.max(), -x.min()) for x in sets) > 1e15:
            return False
        with borrowed_threads(2**16):  # once woken, BLAS's own threads spin and slow the pass
            probe = Pairs._tile(self, _sample(self.a, 128), _sample(self.b, 128))
        blurred = probe.squared < 30 * self.error(probe.row_norms[:, None], probe.squared)
        return bool(blurred.mean() < 0.02)


def _sample(points: Array, count: int) -> slice:
    """At most ``count`` evenly spaced rows."""
    return slice(None, None, -(-len(points) // count))
