"""Relative living times and the Geometry Score (Khrulkov and Oseledets 2018)."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import blocks
from .._core.checks import (
    Array,
    Seed,
    as_array,
    check_count,
    check_features,
    check_positive,
    check_rng,
    check_sets,
)
from .._core.threads import in_parallel
from .persistence import Filtration, shares_alive
from .table import squared_distances
from .wasserstein import stack_histograms
from .witness import witness_complex

MOST_LANDMARKS = 500  # every triple of landmarks has a place for its time: 21 million at most
TABLE_ENTRIES = 2**26  # distances held at once, 512 MB


def living_times(bars: ArrayLike, alpha_max: float) -> Array:
    """Entry i is the share of [0, alpha_max] on which exactly i of the bars are alive.

    Bars are rows of (birth, death). One that never dies is cut at ``alpha_max``.

    >>> living_times([[1, 3], [2, np.inf]], 4).tolist()
    [0.25, 0.5, 0.25]
    """
    alpha_max = check_positive(alpha_max, "alpha_max")
    ends = as_array(bars, "bars").astype(np.float64)
    if ends.size == 0:
        return np.ones(1)
    if ends.ndim != 2 or ends.shape[1] != 2 or not (ends[:, 0] <= ends[:, 1]).all():
        raise ValueError("bars must be rows of (birth, death), with birth <= death and no NaN")
    return shares_alive(np.abs(ends.clip(0, alpha_max), order="C"), alpha_max)  # abs: no -0.0


def witness_filtration(
    points: ArrayLike, landmarks: ArrayLike, *, gamma: float = 1 / 128
) -> Filtration:
    """The witness complex of one draw of landmarks, as lesson 10 builds it.

    Parameters
    ----------
    points
        ``(samples, dimensions)``. Each is a witness.
    landmarks
        Row numbers. Vertex v is the point in row ``landmarks[v]``.
    gamma
        The complex grows until α is ``gamma`` times the largest distance to a landmark.

    Returns
    -------
    Filtration
        Its ``edges`` and ``triangles``, the ``edge_times`` and ``triangle_times`` at which they
        enter, ``alpha_max``, and ``bars()`` for the barcode of its holes.

    References
    ----------
    Khrulkov and Oseledets (2018), arXiv:1802.02664.

    Examples
    --------
    >>> square = [[0, 0], [0, 2], [2, 2], [2, 0], [0, 1], [1, 2], [2, 1], [1, 0]]
    >>> len(witness_filtration(square, [0, 1, 2, 3]).edges)
    4
    """
    cloud = check_features(points, "points")
    (rows,) = _check_rows(as_array(landmarks, "landmarks")[None], len(cloud))
    gamma = check_positive(gamma, "gamma")
    table = squared_distances(cloud, rows)
    return witness_complex(table, np.arange(len(rows)), gamma * float(np.sqrt(table.max())))


def relative_living_times(
    points: ArrayLike,
    *,
    landmarks: int | ArrayLike = 64,
    gamma: float = 1 / 128,
    draws: int = 100,
    rng: Seed = 0,
) -> Array:
    """For each draw of landmarks, how long the witness complex has 0, 1, 2, … holes.

    Lesson 10 derives them. A constant cloud has no holes.

    Parameters
    ----------
    points
        ``(samples, dimensions)``.
    landmarks
        How many to draw; or their row numbers as ``(draws, L)``, in which case ``draws`` and
        ``rng`` go unused.
    gamma
        The complex grows until α is ``gamma`` times the largest distance to a landmark.
    draws
        How many sets of landmarks to draw.
    rng
        A seed or a NumPy ``Generator``.

    Returns
    -------
    array
        ``(draws, hole counts)``, as wide as it needs to be. Each row sums to 1.

    References
    ----------
    Khrulkov and Oseledets (2018), arXiv:1802.02664.

    Examples
    --------
    >>> angle = np.linspace(0, 2 * np.pi, 500, endpoint=False)
    >>> ring = np.column_stack([np.cos(angle), np.sin(angle)])
    >>> int(relative_living_times(ring, landmarks=16).mean(axis=0).argmax())
    1
    """
    cloud, gamma = check_features(points, "points"), check_positive(gamma, "gamma")
    n = len(cloud)
    if as_array(landmarks, "landmarks").ndim == 0:
        size, generator = _check_size(landmarks, n), check_rng(rng)
        landmarks = [
            generator.choice(n, size, replace=False) for _ in range(check_count(draws, "draws"))
        ]
    chosen = _check_rows(as_array(landmarks, "landmarks"), n)

    # Draws share one table of distances, so a landmark that several of them pick is paid for once.
    step = len(chosen) if n * n <= TABLE_ENTRIES else max(1, TABLE_ENTRIES // (n * len(chosen[0])))
    batches = (chosen[start : start + step] for start in range(0, len(chosen), step))
    return stack_histograms(row for batch in batches for row in _histograms(cloud, batch, gamma))


def geometry_score(
    real: ArrayLike,
    generated: ArrayLike,
    *,
    landmarks: int = 64,
    gamma: float = 1 / 128,
    draws: int = 100,
    rng: Seed = 0,
) -> float:
    """The squared distance between two sets' mean relative living times. See lesson 10.

    Parameters
    ----------
    real, generated
        Features, ``(samples, dimensions)``. The sets must be of one size, because more witnesses
        build another complex on the same shape.
    landmarks, gamma, draws, rng
        As for :func:`relative_living_times`.

    Returns
    -------
    float
        From 0 to 2.

    References
    ----------
    Khrulkov and Oseledets (2018), arXiv:1802.02664.
    """
    x, y = check_sets(real=real, generated=generated)
    if len(x) != len(y):
        raise ValueError(
            f"real has {len(x)} samples and generated has {len(y)}, and living times change with "
            f"the number of samples; pass {min(len(x), len(y))} random rows of each"
        )
    size = _check_size(landmarks, len(x))
    p, q = stack_histograms(
        relative_living_times(cloud, landmarks=size, gamma=gamma, draws=draws, rng=rng).mean(axis=0)
        for cloud in (x, y)
    )
    return float(np.sum((p - q) ** 2))


def _histograms(cloud: Array, chosen: Array, gamma: float) -> list[Array]:
    """The living times of several draws, from one table of distances."""
    used, rows = np.unique(chosen, return_inverse=True)
    table = squared_distances(cloud, used)
    farthest = np.sqrt(table.max(axis=1))

    def one_draw(draw: Array) -> Array:
        alpha_max = gamma * farthest[draw].max()
        return shares_alive(witness_complex(table, draw, alpha_max).bars(), alpha_max)

    groups = blocks(len(rows), 10)  # one draw is too small a job to hand to a thread
    done = in_parallel(lambda group: [one_draw(draw) for draw in rows[group]], groups)
    return [histogram for group in done for histogram in group]


def _check_size(landmarks: object, n: int) -> int:
    size = check_count(landmarks, "landmarks", least=3)
    if size > n:
        raise ValueError(f"{size} landmarks from only {n} points; lower landmarks or add points")
    if size > MOST_LANDMARKS:
        raise ValueError(f"landmarks is limited to {MOST_LANDMARKS} a draw, got {size}; use fewer")
    return size


def _check_rows(rows: Array, n: int) -> Array:
    if rows.ndim != 2 or rows.dtype.kind not in "iu" or len(rows) == 0:
        raise ValueError(
            f"landmarks must be whole row numbers of shape (draws, L), got {rows.dtype} of shape "
            f"{rows.shape}; for a single draw pass [rows]"
        )
    _check_size(rows.shape[1], n)
    if rows.min() < 0 or rows.max() >= n or not np.diff(np.sort(rows)).all():
        raise ValueError(f"landmarks must be row numbers from 0 to {n - 1}, none twice in one draw")
    return rows.astype(np.int64)
