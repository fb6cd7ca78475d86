"""The Fréchet distance between Gaussians fitted to two sets, and its limit for infinite samples."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import (
    Array,
    Seed,
    check_count,
    check_features,
    check_matrix_fits,
    check_rng,
    check_same_embedder,
    check_same_width,
    check_sets,
)
from .._core.linalg import factor, nuclear_norm, sum_of_squares
from .moments import Moments


class Gaussian(NamedTuple):
    """A mean m, and a covariance held as a factor: C = A Aᵀ, with as few columns as will do."""

    m: Array
    A: Array


def frechet_distance(real: ArrayLike | Moments, generated: ArrayLike | Moments) -> float:
    """The squared Wasserstein-2 distance between two fitted Gaussians; on Inception features, FID.

    That is ``|m₁ − m₂|² + tr C₁ + tr C₂ − 2 tr (C₁C₂)^½``, in float64. Singular covariances need
    no added jitter. Lesson 04 derives it.

    Parameters
    ----------
    real, generated
        Features, ``(samples, dimensions)``, or their :class:`Moments`.

    Returns
    -------
    float
        0 or more. It is biased upwards, so compare it only at equal sample sizes.

    References
    ----------
    Heusel et al. (2017), arXiv:1706.08500.

    Examples
    --------
    >>> round(frechet_distance([[0], [2]], [[0], [2], [0], [2]]), 6)
    0.067347
    """
    check_same_embedder(real=real, generated=generated)
    return gaussian_distance(fit_gaussian(real, "real"), fit_gaussian(generated, "generated"))


def gaussian_distance(first: Gaussian, second: Gaussian) -> float:
    """With C₁ = A Aᵀ and C₂ = B Bᵀ, tr (C₁C₂)^½ is the sum of the singular values of AᵀB."""
    (m1, A), (m2, B) = first, second
    check_same_width(real=len(m1), generated=len(m2))
    shift = sum_of_squares(m1 - m2)
    if np.array_equal(A[:1], B[:1]) and np.array_equal(A, B):  # 0 exactly, and not by rounding
        return shift
    traces = sum_of_squares(A) + sum_of_squares(B)
    return shift + max(0.0, traces - 2 * nuclear_norm(A.T @ B, beside=shift + traces))


def fit_gaussian(data: ArrayLike | Moments, name: str = "features") -> Gaussian:
    """The Gaussian of features or of moments."""
    if not isinstance(data, Moments):
        x = check_features(data, name)
        check_matrix_fits(x, name)
        if len(x) <= x.shape[1]:  # the centred rows are a factor already, and a small one
            m = x.mean(axis=0, dtype=np.float64)
            return Gaussian(m, (x - m).T / np.sqrt(len(x) - 1))
        data = Moments.of(x)
    if data.count == 1:
        raise ValueError(f"{name} holds the moments of 1 sample; a covariance needs at least 2")
    return Gaussian(data.mean, factor(data.covariance, name))


def frechet_distance_infinity(
    real: ArrayLike, generated: ArrayLike, *, sizes: int = 8, repeats: int = 1, rng: Seed = 0
) -> float:
    """FD∞: the Fréchet distance, extrapolated to infinitely many samples.

    It is the intercept of the distance against 1/n, as in lesson 04. We subsample both sets, so
    real against real gives about 0. The authors hold the real statistics fixed, which leaves the
    real set's own bias in the result.

    Parameters
    ----------
    real, generated
        Features, at least 4 × (dimensions + 1) rows each: the bias is linear in 1/n only while
        the smallest subsample exceeds the dimension.
    sizes
        How many nested subsamples to score, from a quarter of each set to all of it.
    repeats
        How many shuffles to average over.
    rng
        A seed or a NumPy ``Generator``, for the shuffles.

    Returns
    -------
    float
        An estimate, which can be slightly negative.

    References
    ----------
    Chong and Forsyth (2020), arXiv:1911.07023.
    """
    sets = check_sets(real=real, generated=generated)
    for name, x in zip(("real", "generated"), sets, strict=True):
        if len(x) < (needed := 4 * (x.shape[1] + 1)):
            raise ValueError(
                f"{name} has {len(x)} samples, and extrapolating in {x.shape[1]} dimensions needs "
                f"at least {needed}; add samples, or use kernel_distance, which has no bias"
            )
    inverse = np.linspace(4, 1, check_count(sizes, "sizes", least=2))
    generator, distances = check_rng(rng), np.zeros(sizes)
    for _ in range(check_count(repeats, "repeats")):
        growing = (_growing(x, inverse, generator) for x in sets)
        distances += list(map(frechet_distance, *growing, strict=True))
    return float(np.polyfit(inverse, distances / repeats, 1)[1])


def _growing(x: Array, inverse: Array, rng: np.random.Generator) -> Iterator[Moments]:
    """The moments of nested random subsamples, so that each row is multiplied once."""
    first, *more = np.split(rng.permutation(len(x)), np.round(len(x) / inverse[:-1]).astype(int))
    yield (total := Moments.of(x[first]))
    for rows in more:
        yield (total := total + Moments.of(x[rows]) if len(rows) else total)
