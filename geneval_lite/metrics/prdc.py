"""Precision, recall, density and coverage: who lies inside whose k-nearest-neighbour ball."""

from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .._core.checks import Array, check_count, check_k, check_sets
from .._pairs.balls import Balls, Counts, balls_around_others, best_ratio
from .._pairs.nearest import nearest
from .._pairs.tiles import Pairs

PAPER_K = 3  # of precision and recall


@dataclass(frozen=True)
class PRDC:
    """The scores, and the counts behind them.

    Attributes
    ----------
    precision, recall, density, coverage
        The four scores.
    clipped_density, clipped_coverage
        Density and coverage, clipped so that no outlier or crowd can make up for bad samples.
        With a share s of bad samples, each is about 1 − s.
    k, k_precision_recall
        The neighbour that a ball reaches: for density and coverage, and for precision and recall.
    real_radii
        The radii of the real balls, at ``k``.
    real_balls_holding, generated_in_ball
        How many of those balls hold each generated sample, and how many samples each ball holds.
    generated_radii
        The radii of the generated balls, at ``k_precision_recall``.
    generated_balls_holding
        How many of those hold each real sample. Recall is the share above 0.
    is_precise
        Whether each generated sample counts towards precision.
    """

    precision: float
    recall: float
    density: float
    coverage: float
    k: int
    real_radii: Array = field(repr=False)
    generated_radii: Array = field(repr=False)
    real_balls_holding: Array = field(repr=False)
    generated_balls_holding: Array = field(repr=False)
    generated_in_ball: Array = field(repr=False)
    is_precise: Array = field(repr=False)
    k_precision_recall: int = field(repr=False)
    clipped_density: float = field(repr=False)
    clipped_coverage: float = field(repr=False)


def prdc(real: ArrayLike, generated: ArrayLike, *, k: int | None = None) -> PRDC:
    """Precision, recall, density and coverage, and the clipped forms of the last two.

    Each point has a ball that reaches its k-th nearest neighbour in its own set. Precision is the
    share of generated samples strictly inside a real ball, and recall the reverse. Density counts
    the real balls around a generated sample, over k; coverage is the share of real balls that hold
    one. A ball of radius 0 holds the exact copies of its centre. The counts equal those of a brute
    force in float64. Lesson 07 derives them, as ``cdist(x, y) < radii[:, None]``.

    Parameters
    ----------
    real, generated
        Features, ``(samples, dimensions)``.
    k
        One k for all the scores. By default each has that of its own paper: 3 for precision and
        recall, and :func:`default_k` for the rest, cut down to fit small sets.

    Returns
    -------
    PRDC
        The scores, with each sample's counts.

    References
    ----------
    Kynkäänniemi et al. (2019), arXiv:1904.06991, for precision and recall. Naeem et al. (2020),
    arXiv:2002.09797, for density and coverage. Salvy et al. (2026), arXiv:2507.01761, for their
    clipped forms.

    Examples
    --------
    >>> real = np.arange(10.0)[:, None]
    >>> scores = prdc(real, 4.4 + real / 1000, k=3)
    >>> scores.precision, scores.recall, round(scores.density, 3), scores.coverage
    (1.0, 0.0, 1.333, 0.4)
    """
    x, y = check_sets(real=real, generated=generated)
    j, k = choose_k(k, len(x), len(y))
    near_x = nearest(x, k=min(max(j, k) + 1, len(x) - 1))
    r, s, pairs = near_x[1], nearest(y, k=j)[1], Pairs(x, y)
    clipped_r = clip_radii(r[:, k - 1])
    balls = (
        Balls(pairs, r[:, j - 1]),
        Balls(pairs, s[:, j - 1], around="b"),
        Balls(pairs, r[:, k - 1]),
        Balls(pairs, clipped_r, closed=True),
    )
    pairs.run(*balls)
    real_j, generated_j, real_k, clipped = (each.counts for each in balls)
    return PRDC(
        precision=share_inside(real_j),
        recall=share_inside(generated_j),
        density=density(real_k, k),
        coverage=coverage(real_k),
        clipped_density=clipped_density(clipped, balls_around_others(x, near_x, clipped_r), k),
        clipped_coverage=clipped_coverage(real_k, k),
        k=k,
        k_precision_recall=j,
        real_radii=r[:, k - 1],
        generated_radii=s[:, j - 1],
        real_balls_holding=real_k.per_point,
        generated_balls_holding=generated_j.per_point,
        generated_in_ball=real_k.per_ball,
        is_precise=real_j.per_point > 0,
    )


def share_inside(balls: Counts) -> float:
    """Precision if the balls are real, and recall if they are generated."""
    return float(np.mean(balls.per_point > 0))


def density(balls: Counts, k: int) -> float:
    """Pairs of a ball and a sample in it, over kM. Copies of a centre share k between them."""
    weights = np.where(balls.copies, k / np.maximum(balls.copies, 1), 1)
    return float(np.sum(weights * balls.per_ball) / (k * len(balls.per_point)))


def coverage(balls: Counts) -> float:
    """The share of balls that hold a sample."""
    return float(np.mean(balls.per_ball > 0))


def clip_radii(radii: Array) -> Array:
    """No ball larger than the median, so that an outlier's cannot vouch for anything."""
    return np.minimum(radii, np.median(radii, axis=0))


def clipped_density(balls: Counts, around_real: Array, k: int) -> float:
    """No sample counts more than 1, and the mean is taken relative to that of the real points."""
    return min(float(np.minimum(balls.per_point, k).mean() / np.minimum(around_real, k).mean()), 1)


def clipped_coverage(balls: Counts, k: int) -> float:
    """No ball counts more than 1. The result is the share of good samples that would score so."""
    n, m = len(balls.per_ball), len(balls.per_point)
    filled = float(np.minimum(balls.per_ball, k).mean())
    return bisect_left(range(m + 1), filled, key=lambda good: expected_filling(n, good, k)) / (
        m + 1
    )


def expected_filling(n: int, good: int, k: int) -> float:
    """E min(J, k), where a real ball holds J ~ BetaBinomial(good, k, n − k) of the good samples."""
    if good < k:
        return 0.0
    j = np.arange(k)
    ways = -np.log(good + 1) - special.betaln(good - j + 1, j + 1)
    p = np.exp(ways + special.betaln(j + k, good - j + n - k) - special.betaln(k, n - k))
    return float(k - (k - j) @ p)


def expected_coverage(n_real: int, n_generated: int, *, k: int) -> float:
    """The mean coverage of a perfect generator, for any continuous distribution.

    Rank all other points by distance from a real one. Every order is equally likely, and its ball
    is empty when the first k places all go to real points. Lesson 07 derives it.

    Parameters
    ----------
    n_real, n_generated
        The sizes of the two sets.
    k
        The neighbour that a ball reaches.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    Naeem et al. (2020), arXiv:2002.09797.

    Examples
    --------
    >>> round(expected_coverage(2, 1, k=1), 3)
    0.5
    """
    n, m = check_count(n_real, "n_real", least=2), check_count(n_generated, "n_generated")
    return float(coverage_by_k(n, m, check_k(k, n_real=n))[-1])


def coverage_by_k(n: int, m: float, largest_k: int) -> Array:
    """A perfect generator's expected coverage at k = 1, 2, …"""
    i = np.arange(1, largest_k + 1)
    return 1 - np.cumprod((n - i) / (n + m - i))


def default_k(n_real: int, n_generated: int) -> int:
    """The k of density and coverage: the least at which :func:`expected_coverage` exceeds 0.95.

    Lesson 07 shows why it must follow the sizes.

    Parameters
    ----------
    n_real, n_generated
        The sizes of the two sets.

    Returns
    -------
    int
        At most ``n_real − 1``.

    References
    ----------
    Naeem et al. (2020), arXiv:2002.09797.

    Examples
    --------
    >>> default_k(10_000, 10_000), default_k(50_000, 10_000)
    (5, 17)
    """
    n, m = check_count(n_real, "n_real", least=2), check_count(n_generated, "n_generated")
    return min(int(np.sum(coverage_by_k(n, m, n - 1) <= 0.95)) + 1, n - 1)


def choose_k(k: int | None, n: int, m: int) -> tuple[int, int]:
    """The k of precision and recall, and that of density and coverage."""
    if k is None:
        return min(PAPER_K, n - 1, m - 1), min(default_k(n, m), m - 1)
    return (check_k(k, real=n, generated=m),) * 2


def realism(real: ArrayLike, generated: ArrayLike, *, k: int = 3) -> Array:
    """For each generated sample, the largest ratio of radius to distance over the real balls.

    Only balls no larger than the median count, since the large ones lie where real data is
    sparse. Lesson 07 builds it.

    Parameters
    ----------
    real, generated
        Features, ``(samples, dimensions)``.
    k
        The neighbour that a ball reaches.

    Returns
    -------
    array
        Above 1 means inside a ball. An exact copy of such a ball's centre scores infinity.

    References
    ----------
    Kynkäänniemi et al. (2019), arXiv:1904.06991.

    Examples
    --------
    >>> realism([[0], [1], [2]], [[0.5], [4]], k=1).tolist()
    [2.0, 0.5]
    """
    x, y = check_sets(real=real, generated=generated, min_rows=1)
    r = nearest(x, k=check_k(k, real=len(x)))[1][:, -1]
    small = r <= np.median(r)
    return best_ratio(x[small], r[small], y)
