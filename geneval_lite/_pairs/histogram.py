"""The histogram of all distances, in steps of a hundredth of the longest, counted exactly."""

import math
from functools import partial

import numpy as np

from .._core.arrays import squared_distances_to
from .._core.checks import Array
from .._core.compiled import compiled
from .tiles import Pairs, Tile

STEPS = np.arange(100) / 100

_pairs = partial(Pairs, tile_rows=840)  # smaller than usual, to spare memory at 2048 dimensions


def distance_histogram(
    a: Array, b: Array | None, trim_shortest: float, trim_longest: float
) -> tuple[int, float, float, float, Array]:
    """Of the distances from ``a`` to ``b``, or within ``a``, that are left after trimming: their
    number, longest, mean and standard deviation, and how many are below each step."""
    total = math.comb(len(a), 2) if b is None else len(a) * len(b)
    short, long = int(trim_shortest * total), int(trim_longest * total)
    pairs = _pairs(a, b, precise=bool(short or long))
    low = _ranked(pairs, short, sign=1) if short else 0.0
    # The steps hang on the longest distance. Guess it from the outermost points, and count again
    # in the rare case that the pass meets a longer one.
    top = _ranked(pairs if long else _outer_pairs(a, b), long, sign=-1)
    while True:
        counts, sums, longest = _count(pairs, low, top)
        if longest > top and not long:
            top = longest
            continue
        for cut, number in (low / (top or 1), short), (1.0, long):  # counted as if at the cut
            counts -= number * (cut < STEPS)
            sums -= number * (1 - cut) ** np.arange(3)
        gap, square = sums[1:] / sums[0]
        deviation = math.sqrt(max(square - gap**2, 0))
        if deviation > 1e-3 or pairs.dtype is np.float64:  # else float32's rounding would show
            return round(sums[0]), top, float(1 - gap) * top, deviation * top, counts
        pairs = _pairs(a, b, precise=True)


def _outer_pairs(a: Array, b: Array | None) -> Pairs:
    """The pairs among the sixth of each set that is farthest from the middle of the other."""

    def outer(points: Array, others: Array) -> Array:
        middle = others[:: len(others) // 256 + 1].mean(axis=0, dtype=np.float64)
        return squared_distances_to(middle, points).argsort()[-(len(points) // 6 + 2) :]

    # That sixth may be one blank image over and over, so add the point that lies opposite.
    other = a if b is None else b
    rows = outer(a, other)
    opposite = squared_distances_to(a[rows[-1]], other).argmax()
    if b is None:
        return _pairs(a[np.append(rows, opposite)])
    return _pairs(a[rows], b[np.append(outer(b, a), opposite)])


def _ranked(pairs: Pairs, skip: int, *, sign: int) -> float:
    """The shortest distance (sign 1) or the longest (sign −1) after ``skip`` others."""
    values, places, limit = [], [], np.inf
    for tile in pairs:
        signed = sign * tile.squared
        if tile.diagonal:
            signed[np.tri(len(signed), dtype=bool)] = np.inf
        i, j = np.nonzero(signed <= (limit if skip else signed.min()))
        values.append(signed[i, j])
        places.append((i + tile.rows.start) * len(pairs.b) + j + tile.columns.start)
        if sum(map(len, values)) > 2 * skip:
            best = np.argpartition(np.concatenate(values), skip)[: skip + 1]
            values, places = [np.concatenate(values)[best]], [np.concatenate(places)[best]]
            limit = values[0][-1]
    place = np.concatenate(places)[np.argpartition(np.concatenate(values), skip)[skip : skip + 1]]
    return float(pairs.exact(*np.divmod(place, len(pairs.b)))[0])


def _count(pairs: Pairs, low: float, top: float) -> tuple[Array, Array, float]:
    """With u = distance / top, clipped to the cuts: the counts, Σ(1 − u)^(0, 1, 2), the longest."""
    # Rounding errors in a sum of d terms mostly cancel, and stay far below worst case / √d.
    slack = 1 if pairs.dtype is np.float64 else math.sqrt(pairs.a.shape[1])
    scale = 100 / (top or 1)

    def count(tile: Tile) -> tuple[Array, Array, float]:
        margin = pairs.error(tile.row_norms, np.array(top**2)).max() / slack * scale**2
        bins, sums = np.zeros(101, np.int64), np.zeros(3)
        unsure = _bin(tile.squared, tile.diagonal, low, scale, margin, bins, sums)
        i, j = np.divmod(np.flatnonzero(unsure), unsure.shape[1])
        exact = pairs.exact(i + tile.rows.start, j + tile.columns.start)
        u = exact.clip(low, top) / (top or 1)
        bins += np.bincount(np.searchsorted(STEPS, u, "right"), minlength=101)
        return bins, sums + _powers(1 - u), float(exact.max(initial=top))

    bins, sums, longest = zip(*pairs.map(count), strict=True)
    return np.sum(bins, axis=0).cumsum()[:100], np.sum(sums, axis=0), max(longest)


@compiled(fastmath={"reassoc", "nnan", "nsz"})
def _bin(
    squared: Array, upper: bool, low: float, scale: float, margin: float, bins: Array, sums: Array
) -> Array:
    """Add up the distances that lie clear of every step, and mark the others."""
    unsure, places = np.zeros(squared.shape, np.bool_), np.empty(squared.shape[1], np.uint32)
    for i in range(len(squared)):
        first = i + 1 if upper else 0
        row, marks, gaps, squares = squared[i, first:], unsure[i, first:], 0.0, 0.0
        for j in range(len(row)):  # on SIMD, which the counting below cannot be
            square = max(np.float64(row[j]), low * low) * scale * scale
            step = np.sqrt(square)
            clear = (abs(square - np.rint(step) ** 2) > margin) & (step < 100)
            marks[j], places[j] = not clear, np.int32(step + 1 if clear else 0)
            gap = 1 - step * 0.01 if clear else 0.0
            gaps, squares = gaps + gap, squares + gap * gap
        for j in range(len(row)):
            bins[places[j]] += 1
        sums[1] += gaps
        sums[2] += squares
    bins[0] = 0
    sums[0] = bins.sum()
    return unsure


def _powers(x: Array) -> Array:
    return np.array([len(x), x.sum(), np.einsum("i,i", x, x)])
