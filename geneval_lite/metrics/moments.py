"""The mean and covariance of a set of features, which can be stored and merged."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import (
    LARGEST_MATRIX,
    Array,
    as_array,
    check_count,
    check_features,
    check_same_embedder,
    check_same_width,
)
from .._core.linalg import scatter


@dataclass(frozen=True, eq=False)
class Moments:
    """All that the Fréchet distance of lesson 04 needs of a set.

    ``a + b`` gives the moments of both sets together, so batches or shards can be merged.

    Attributes
    ----------
    mean, covariance
        In float64, of shapes ``(d,)`` and ``(d, d)``. The covariance is over ``count − 1``.
    count
        The number of samples, or None if it is unknown, which rules out merging.
    space
        The embedder and its weights, if known.

    Examples
    --------
    >>> merged = Moments.of([[0], [2]]) + Moments.of([[4]])
    >>> merged.mean.tolist(), merged.covariance.tolist(), merged.count
    ([2.0], [[4.0]], 3)
    """

    mean: Array = field(repr=False)
    covariance: Array = field(repr=False)
    count: int | None
    space: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        mean, covariance = (  # copies, since the caller may go on to reuse the arrays
            as_array(getattr(self, name), name).astype(np.float64)
            for name in ("mean", "covariance")
        )
        if mean.ndim != 1 or not len(mean) or covariance.shape != 2 * mean.shape:
            raise ValueError(
                f"mean has shape {mean.shape} and covariance {covariance.shape}; "
                "pass shapes (d,) and (d, d)"
            )
        for name, values in (("mean", mean), ("covariance", covariance)):
            if not np.isfinite(values).all():
                raise ValueError(f"{name} holds NaN or infinity; recompute it from finite features")
            object.__setattr__(self, name, values)
        ramp = np.linspace(1, 2, len(mean))  # one direction exposes asymmetry, and quickly
        if np.abs(covariance @ ramp - ramp @ covariance).max() > 1e-4 * abs(covariance.trace()):
            raise ValueError("covariance is not symmetric; pass np.cov(features, rowvar=False)")
        if self.count is not None:
            object.__setattr__(self, "count", check_count(self.count, "count"))

    @classmethod
    def of(cls, features: ArrayLike) -> Moments:
        """The moments of ``(samples, dimensions)`` features; one sample has covariance 0."""
        x = check_features(features, "features", min_rows=1)
        n, d = x.shape
        if d > LARGEST_MATRIX:
            raise ValueError(
                f"features has {d} dimensions and a covariance is limited to {LARGEST_MATRIX}; "
                "use a narrower embedder"
            )
        mean, space = x.mean(axis=0, dtype=np.float64), getattr(features, "space", None)
        return cls(mean, scatter(x, mean) / max(n - 1, 1), n, space=space)

    def __add__(self, other: Moments) -> Moments:
        if not isinstance(other, Moments):
            return NotImplemented
        check_same_embedder(left=self, right=other)
        check_same_width(left=len(self.mean), right=len(other.mean))
        if self.count is None or other.count is None:
            raise ValueError("count is unknown on one side; merging needs both sample counts")
        n, m, gap = self.count, other.count, other.mean - self.mean
        both = (n - 1) * self.covariance + (m - 1) * other.covariance
        both += np.outer(gap, gap * (n * m / (n + m)))
        mean, space = self.mean + gap * (m / (n + m)), self.space or other.space
        return Moments(mean, both / (n + m - 1), n + m, space=space)

    def __radd__(self, other: int) -> Moments:
        return self if other == 0 else NotImplemented  # lets sum() merge a list
