"""The linear algebra beneath the formulas."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from .arrays import blocks
from .checks import Array
from .threads import in_parallel


def sum_of_squares(a: Array) -> float:
    """The squared length of a vector, or the squared Frobenius norm of a matrix."""
    return float(np.vecdot(a, a).sum())


def scatter(x: Array, mean: Array) -> Array:
    """Σ (x − mean)(x − mean)ᵀ over the rows, in float64, without a float64 copy of them all."""
    n, d = x.shape
    parts = blocks(n, max(2**24 // d, 4096))
    total, product = np.zeros((d, d)), np.empty((d, d))
    rows = np.empty((-(-n // len(parts)), d))
    for part in parts:
        centred = np.subtract(x[part], mean, out=rows[: part.stop - part.start])
        total += np.matmul(centred.T, centred, out=product)
    return total


def factor(covariance: Array, name: str) -> Array:
    """A matrix A with A Aᵀ = ``covariance``, and as many columns as its rank."""
    variances = covariance.diagonal()
    with suppress(np.linalg.LinAlgError):
        # NumPy's and not SciPy's: each has its own threads, and taking turns slows both.
        lower = np.linalg.cholesky(covariance.T)
        if np.all(lower.diagonal() ** 2 > 1e-9 * variances):
            return lower
    from scipy.linalg.lapack import dpstrf  # a Cholesky factor that stops at the rank

    scale = np.sqrt(np.where(variances > 0, variances, 1))  # so that units cannot hide a feature
    pivoted, pivots, rank, _ = dpstrf((covariance / scale / scale[:, None]).T, lower=True)
    lower = (np.triu(pivoted.T[:rank]).take(np.argsort(pivots), axis=1) * scale).T
    if np.allclose(np.einsum("ij,ij->i", lower, lower), variances, rtol=1e-9, atol=0):
        return lower
    # A singular covariance that was stored in float32 has slightly negative eigenvalues.
    values, vectors = np.linalg.eigh(covariance)
    if values[0] < -1e-4 * values[-1]:
        raise ValueError(
            f"{name} has a covariance with the negative eigenvalue {values[0]:.3g}; "
            "recompute it with Moments.of(features)"
        )
    kept = values > max(-2 * values[0], 0)
    return vectors[:, kept] * np.sqrt(values[kept])


def nuclear_norm(matrix: Array, *, beside: float) -> float:
    """The sum of the singular values, such that ``beside`` less twice that has six good digits."""
    wide = min(matrix, matrix.T, key=len)
    squares = np.linalg.eigvalsh((wide @ wide.T).T)  # .T: LAPACK's order, no reshuffle
    return sum_of_roots(squares, beside) or float(np.linalg.svdvals(wide).sum())


def sum_of_roots(squares: Array, beside: float) -> float | None:
    """The nuclear norm of M from the eigenvalues of M Mᵀ, unless squaring blurred it too much."""
    total = np.sqrt(squares := squares.clip(0)).sum()
    blur = np.sqrt(squares + 1e-16 * squares.max(initial=0)).sum() - total
    return None if blur > 3e-7 * (beside - 2 * total) else float(total)


def unit_rows(x: Array, name: str) -> Array:
    """Each row over its length, in the same precision."""
    lengths = np.sqrt(np.einsum("ij,ij->i", x, x, dtype=np.float64))
    if not lengths.all():
        row = lengths.argmin()
        raise ValueError(f"row {row} of {name} is all zeros and has no direction; remove it")
    return np.divide(x, lengths[:, None], out=np.empty_like(x))


def map_projections[Result](
    function: Callable[..., Result], u: Array, *sets: Array
) -> list[Result]:
    """``function`` of the sets' projections, ``(directions, samples)``, for each block of ``u``."""
    centre = sets[0][:: len(sets[0]) // 64 + 1].mean(axis=0)  # so that float32 keeps its digits
    large = len(u) * sum(x.size for x in sets) > 2**27
    dtype = np.result_type(*sets) if large else np.float64

    def of(part: slice) -> Result:
        projections = [np.empty((part.stop - part.start, len(x)), dtype) for x in sets]
        for x, out in zip(sets, projections, strict=True):
            for rows in blocks(len(x), 2**21 // x.shape[1]):
                centred = np.subtract(x[rows], centre, dtype=dtype)
                np.matmul(u[part].astype(dtype), centred.T, out=out[:, rows])
        return function(*projections)

    return list(in_parallel(of, blocks(len(u), min(256, 2**23 // max(map(len, sets))))))
