"""The holes of a cloud, with distances measured along the cloud instead of through space.

Two images that do not overlap are about equally far apart whatever lies between them, so only
short straight distances mean much. Longer ones are summed from short steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, floyd_warshall
from scipy.spatial.distance import pdist, squareform

from .._core.arrays import first_twins
from .._core.checks import Array, Seed, check_count, check_features, check_positive, check_rng
from .._core.compiled import compiled
from .._pairs.nearest import nearest
from .living_times import living_times
from .persistence import Filtration

NEIGHBORS = 10  # enough to surround a point of a three-dimensional slice; more blur the weights
RIDGE = 0.01  # of the mean squared step, so that the weights are unique on a flat patch
DOUBTED = 0.55  # of the mean trust. A step with less is a detour, and such a point no landmark
LONG = 0.9  # in spacings; the gaps between landmarks leave shorter bars
VOID = 11  # in steps, over the dimension: the same for the gaps between the points themselves
CLOSE = 0.1  # landmarks within this share of the cloud's width are joined directly
COMPONENTS, PROBES = 64, 256  # principal components kept, and the points that they are found from
FAINT = 0.05  # of the first component's spread. Fainter ones may be noise, and gain no more
MOST_LANDMARKS = 300  # the reduction keeps a bit for every pair of edges: 250 MB at the limit


@dataclass(frozen=True, eq=False)
class GeodesicBarcode:
    """The holes of a cloud. Lengths are shares of its diameter, measured along it.

    The diameter is taken as twice the median path between landmarks, which no stray point moves.

    Attributes
    ----------
    bars
        A row (birth, death) for each hole, longest first, cut at ``gamma``.
    spacing
        The farthest that a point lies from its nearest landmark, the fringe aside.
    least, long
        The length of the longest bar that a mere gap is likely to leave, and which bars exceed it.
        That is 0.9 spacings, or more in a sparse or a flat cloud.
    living_times
        Entry i is the share of [0, ``gamma``] on which exactly i holes are alive and older than
        ``least``. So a bar that is only just long counts for next to nothing.
    """

    bars: Array
    spacing: float
    least: float
    long: Array
    living_times: Array


def geodesic_barcode(
    points: ArrayLike,
    *,
    landmarks: int = 150,
    gamma: float = 0.4,
    detour: float = 20,
    rng: Seed = 0,
) -> GeodesicBarcode:
    """The Vietoris–Rips barcode of well-spread landmarks, under shortest-path distances.

    Lesson 11 builds it. Paths run between each point and its 10 nearest neighbours, and avoid the
    steps whose ends do not help to rebuild each other. Exact copies count once. Neighbours are
    sought in up to 64 principal components, each divided by the square root of its spread.

    Parameters
    ----------
    points
        ``(samples, dimensions)``. Even a circle needs a few hundred points to be found.
    landmarks
        How many to choose, each as far as possible from those before it.
    gamma
        The complex grows until α is this share of the diameter.
    detour
        How many times over a doubted step counts. A high value finds the loop of a shape that
        resembles itself when turned, and more often closes a ring that is really broken.
    rng
        A seed or a NumPy ``Generator``.

    Returns
    -------
    GeodesicBarcode
        The ``bars``, which of them are ``long``, and the ``living_times`` of those.

    References
    ----------
    Our variant of the living times in Zhou et al. (2021), arXiv:2006.03680. The weights are those
    of locally linear embedding.

    Examples
    --------
    >>> angle = np.random.default_rng(0).uniform(0, 2 * np.pi, 1000)
    >>> int(geodesic_barcode(np.column_stack([np.cos(angle), np.sin(angle)])).long.sum())
    1
    """
    return barcodes(points, [check_positive(detour, "detour")], landmarks, gamma, rng)[0]


def barcodes(
    points: ArrayLike, detours: Sequence[float], landmarks: int, gamma: float, rng: Seed
) -> list[GeodesicBarcode]:
    """The barcode under each of those detours, from one search for neighbours."""
    cloud, gamma = check_features(points, "points"), check_positive(gamma, "gamma")
    if check_count(landmarks, "landmarks", least=3) > MOST_LANDMARKS:
        raise ValueError(f"geodesic landmarks are limited to {MOST_LANDMARKS}, got {landmarks}")
    distinct = np.unique(first_twins(cloud))
    cloud = cloud[check_rng(rng).permutation(distinct)]  # copies would be each other's neighbours
    if len(cloud) < 4:
        empty = GeodesicBarcode(np.empty((0, 2)), 0.0, 0.0, np.empty(0, bool), np.ones(1))
        return [empty] * len(detours)
    cloud = _principal_components(cloud)
    neighbors, gaps = nearest(cloud, k=min(NEIGHBORS, len(cloud) - 1))
    gaps = gaps.clip(1e-12)
    trust = trust_in_steps(cloud, neighbors, gaps)
    # Steps are in units of the mean one thereabouts, so a small sprite counts as much as a large.
    steps = gaps / gaps.mean(axis=1, keepdims=True)
    doubted, fringe = (t < DOUBTED * t.mean() for t in (trust, trust.mean(axis=1)))
    # Within r of a point lie r ** dimension others, so the mean of these logarithms is its inverse.
    void = VOID * np.median(np.log(gaps[:, -1:] / gaps[:, :-1]).mean(axis=1))

    def barcode(detour: float) -> GeodesicBarcode:
        lengths = _graph(neighbors, np.where(doubted, detour * steps, steps))
        rows, paths, spacing = spread_landmarks(lengths.maximum(lengths.T), fringe, landmarks)
        distances = _join_close(paths, squareform(pdist(cloud[rows])))
        diameter = 2 * np.median(distances[np.isfinite(distances)]) or 1.0  # pieces stay apart
        bars = rips_filtration(distances / diameter, gamma).bars()
        bars = bars[np.argsort(bars[:, 0] - bars[:, 1])]
        least = float(max(LONG * spacing, void) / diameter)
        long = bars[:, 1] - bars[:, 0] > least
        shares = living_times(bars[long] + [least, 0], gamma)
        return GeodesicBarcode(bars, float(spacing / diameter), least, long, shares)

    return list(map(barcode, detours))


def trust_in_steps(points: Array, neighbors: Array, gaps: Array) -> Array:
    """For the step to each neighbour, how surely it runs along the shape.

    Each point is rebuilt as a weighted mean of its neighbours. One that lies on another fold of
    the shape, however near, would only spoil the fit, and gets next to no weight. A step is trusted
    if its ends give weight to each other, or both do so with a third point.
    """
    count, k = neighbors.shape
    offsets = (points[neighbors] - points[:, None]) / gaps.mean(axis=1)[:, None, None]
    weights = np.linalg.solve(offsets @ offsets.mT + RIDGE * np.eye(k), np.ones(k))
    given = _graph(neighbors, (weights / weights.sum(axis=1, keepdims=True)).clip(0))
    mutual = (given * given.T).sqrt()
    return (mutual + mutual @ mutual)[np.arange(count).repeat(k), neighbors.ravel()].reshape(-1, k)


def _graph(neighbors: Array, values: Array) -> sparse.csr_array:
    count, k = neighbors.shape
    ends = np.arange(count).repeat(k), neighbors.ravel()
    return sparse.csr_array((values.ravel(), ends), (count, count))


def spread_landmarks(
    lengths: sparse.csr_array, fringe: Array, count: int
) -> tuple[Array, Array, float]:
    """Rows, each the farthest from those before it; the paths between them; and their spacing."""
    gaps = np.where(fringe, 0, np.inf)
    rows: list[int] = []
    while len(rows) < count and gaps.any():
        rows.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, dijkstra(lengths, indices=rows[-1], limit=gaps.max()))
    table = np.full((len(gaps), len(rows)), np.inf, np.float32)
    table[rows, np.arange(len(rows))] = 0
    edges = sparse.triu(lengths)
    _shorten(table, edges.row, edges.col, edges.data.astype(np.float32))
    spacing = gaps[np.isfinite(gaps)].max() or lengths.data.min()
    return np.array(rows), table[rows].astype(np.float64), spacing


def _join_close(paths: Array, straight: Array) -> Array:
    """Random points on a curve leave gaps that no good step crosses, which would cut a ring."""
    close = (straight > 0) & (straight < CLOSE * straight.max())
    if not (known := close & np.isfinite(paths)).any():
        return paths
    direct = straight * np.median(paths[known] / straight[known])
    return floyd_warshall(np.where(close, np.minimum(paths, direct), paths), directed=False)


def rips_filtration(distances: Array, alpha_max: float) -> Filtration:
    """An edge enters at its length, and a triangle with its longest edge."""
    near = np.triu(distances <= alpha_max, 1)
    edges = np.argwhere(near)
    edge, c = np.nonzero(near[edges[:, 0]] & near[edges[:, 1]])
    a, b = edges[edge].T
    times = np.maximum(distances[a, b], np.maximum(distances[a, c], distances[b, c]))
    triangles = np.column_stack([a, b, c]).astype(np.int16)
    return Filtration(len(distances), edges, distances[near], triangles, times, alpha_max)


def _principal_components(points: Array) -> Array:
    """Shuffled points in few dimensions, where fine detail counts for more than it did.

    A turn changes the detail of an image, and a shift its broad features, which would drown it.
    """
    centred = points - points.mean(axis=0)
    centred /= max(centred.max(), -centred.min())
    if points.shape[1] > COMPONENTS:
        probes = centred[:PROBES]
        strongest = np.linalg.eigh(probes @ probes.T)[1][:, -COMPONENTS:]
        centred = centred @ np.linalg.qr(probes.T @ strongest)[0]
    variances, axes = np.linalg.eigh(centred.T @ centred / len(points))
    return centred @ (axes / variances.clip(FAINT**2 * variances[-1]) ** 0.25)


@compiled(fastmath={"nnan"})
def _shorten(table: Array, starts: Array, ends: Array, lengths: Array) -> None:
    """Bellman and Ford's shortest paths, with a column for each landmark.

    All the columns move together, which is several times as fast as Dijkstra's for each.
    """
    changed = True
    while changed:
        changed = False
        for edge in range(len(lengths)):
            one, other, step = table[starts[edge]], table[ends[edge]], lengths[edge]
            for v in range(len(one)):
                p, q = one[v], other[v]
                one[v], other[v] = min(p, q + step), min(q, p + step)
                changed |= (q + step < p) | (p + step < q)
