"""The input checks that every metric shares. Each error names the argument and the fix."""

import math
import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Seed = int | np.random.Generator | None

# Far beyond any network's activations; a twelfth power (the variance of KID) still fits in float64.
LARGEST_VALUE = 1e24
SMALLEST_SET = 1e-30  # the least that a set's largest value may be, unless all are 0
LARGEST_MATRIX = 16_384  # rows of a covariance or a similarity matrix: 2 GB


def as_array(values: ArrayLike, name: str) -> Array:
    """Real numbers from an array, a tensor on any device or nested lists, uncopied if possible."""
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        values = [as_array(row, name) for row in values]
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        narrow = tensor.is_floating_point() and tensor.element_size() < 4  # NumPy has no bfloat16
        values = (tensor.float() if narrow else tensor).numpy()
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; drop or fill them first")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths; give each the same") from error
    if array.dtype.kind not in "biuf":
        raise ValueError(
            f"{name} must hold real numbers, got {type(values).__name__} of {array.dtype}; "
            "pass a numeric array (embed() turns images or a folder into one)"
        )
    return array


def check_features(values: ArrayLike, name: str, *, min_rows: int = 2) -> Array:
    """A finite ``(samples, dimensions)`` array in C order: float32 if that is exact, else float64.

    The result may be the caller's own array, so it must never be written to.
    """
    array = as_array(values, name)
    if array.ndim != 2:
        fix = (
            f"use {name}.reshape(-1, 1) if each number is one sample"
            if array.ndim < 2
            else f"embed the images first, or flatten them with {name}.reshape(len({name}), -1)"
        )
        raise ValueError(f"{name} must be (samples, dimensions), got shape {array.shape}; {fix}")
    if len(array) < min_rows or array.shape[1] == 0:
        raise ValueError(
            f"{name} has shape {array.shape}; pass at least {min_rows} "
            f"sample{'s' * (min_rows != 1)}, one a row, of at least 1 dimension"
        )
    dtype = np.float32 if np.can_cast(array.dtype, np.float32) else np.float64
    array = np.ascontiguousarray(array, dtype=dtype)
    largest = float(np.maximum(-array.min(), array.max()))
    if 0 < largest < SMALLEST_SET:
        raise ValueError(
            f"{name} holds nothing larger than {largest:g}, which is too small to square; "
            f"multiply all sets by one factor, so that each reaches {SMALLEST_SET:g}"
        )
    if not largest <= LARGEST_VALUE:  # true for NaN too
        row = np.argmin(np.maximum(-array.min(axis=1), array.max(axis=1)) <= LARGEST_VALUE)
        column = np.argmin(np.abs(array[row]) <= LARGEST_VALUE)
        raise ValueError(
            f"{name} holds {array[row, column]} in row {row}, column {column}; every value must "
            f"be finite and within ±{LARGEST_VALUE:g}, so remove or recompute that row"
        )
    return array


def check_matrix_fits(x: Array, name: str) -> None:
    """Refuse features for which both the n × n and the d × d matrix are too large."""
    if min(x.shape) > LARGEST_MATRIX:
        raise ValueError(
            f"{name} has shape {x.shape}, and either its samples or its dimensions must be at most "
            f"{LARGEST_MATRIX}; use fewer samples or a narrower embedder"
        )


def check_same_embedder(**sets: object) -> None:
    """Refuse sets that say they were made by different embedders; plain arrays say nothing."""
    made_by = {name: getattr(values, "space", None) for name, values in sets.items()}
    known = {name: space for name, space in made_by.items() if space is not None}
    if len(set(known.values())) > 1:
        sides = ", ".join(f"{name} by {space}" for name, space in known.items())
        raise ValueError(f"features of different embedders ({sides}); embed all sets with one")


def check_same_width(**widths: int) -> None:
    """Refuse sets with different numbers of dimensions."""
    if len(set(widths.values())) > 1:
        sides = ", ".join(f"{name} has {width}" for name, width in widths.items())
        raise ValueError(f"the dimensions differ ({sides}); embed all sets with one embedder")


def check_sets(*, min_rows: int = 2, **sets: ArrayLike) -> tuple[Array, ...]:
    """Check sets of features that will be compared, and return them in the order given.

    >>> real, generated = check_sets(real=[[0], [1]], generated=[[2], [3], [4]])
    >>> generated.shape
    (3, 1)
    """
    check_same_embedder(**sets)
    arrays = {name: check_features(x, name, min_rows=min_rows) for name, x in sets.items()}
    check_same_width(**{name: array.shape[1] for name, array in arrays.items()})
    return tuple(arrays.values())


def check_count(value: object, name: str, *, least: int = 1) -> int:
    """A whole number that is at least ``least``."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")
    return int(value)


def check_positive(value: object, name: str) -> float:
    """A finite number above zero."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < math.inf:
        raise ValueError(f"{name} must be a finite number above 0, got {value!r}")
    return float(value)


def check_width(value: object, name: str) -> float:
    """The width of a kernel."""
    width = check_positive(value, name)
    if not 1e-100 <= width <= 1e100:  # its square must fit in float64, with room to divide by
        raise ValueError(f"{name} must be from 1e-100 to 1e100, got {value!r}")
    return width


def check_rng(rng: Seed) -> np.random.Generator:
    """The generator of a seed, or the caller's own."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"rng must be a whole number of at least 0 or a NumPy Generator, got {rng!r}"
        ) from error


def check_k(k: int, **sizes: int) -> int:
    """A number of neighbours that sets of these sizes have."""
    k = check_count(k, "k")
    for name, size in sizes.items():
        if k >= size:
            raise ValueError(
                f"k is {k}, but with {size} samples in {name} a point has only {size - 1} "
                "neighbours; lower k or add samples"
            )
    return k
