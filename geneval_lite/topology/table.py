"""The distances from landmarks to witnesses, gathered from the shared pass.

Living times are differences of distances, so the whole table is kept, and in float64.
"""

import numpy as np

from .._core.checks import Array
from .._pairs.tiles import TILE_ROWS, Pairs, Tile


def squared_distances(points: Array, rows: Array) -> Array:
    """A table from ``points[rows]`` to all points. Its columns come in no particular order."""
    table, landmarks = np.empty((len(rows), len(points))), points[rows]
    if 3 * len(rows) < len(points):
        _fill(table, landmarks, points)
        return table
    # Many points are landmarks. Their own columns make a symmetric square, at half the price.
    _fill(table[:, : len(rows)], landmarks, None)
    if len(rows) < len(points):
        _fill(table[:, len(rows) :], landmarks, np.delete(points, rows, axis=0))
    return table


def _fill(table: Array, landmarks: Array, witnesses: Array | None) -> None:
    # A lone tile would wake BLAS's own threads, which then spin while the draws need the cores.
    tile_rows = min(TILE_ROWS // 2, (max(table.shape) + 1) // 2)
    pairs = Pairs(landmarks, witnesses, precise=True, tile_rows=tile_rows)

    def store(tile: Tile) -> None:
        pairs.sharpen(tile)
        table[tile.rows, tile.columns] = tile.squared
        if tile.mirrored:
            table[tile.columns, tile.rows] = tile.squared.T

    list(pairs.map(store))
