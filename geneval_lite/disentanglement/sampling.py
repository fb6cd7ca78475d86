"""Point clouds from a generator, and from real data with one known factor held still."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .._core.checks import Array, as_array, check_count, check_features

type Function = Callable[[Any], Any]


def features(
    inputs: Any,
    batch_size: int,
    *,
    embedder: Function | None,
    generate: Function | None = None,
) -> Array:
    """A flat row for each input: generated, embedded, or both, a batch at a time."""
    steps = {"generate": generate, "embedder": embedder}
    rows = []
    for start in range(0, len(inputs), check_count(batch_size, "batch_size")):
        batch, name = inputs[start : start + batch_size], "real"
        count = len(batch)
        if generate is not None:
            batch = batch.astype(np.float32)  # what networks take, and a copy that is theirs
        for step, function in steps.items():
            if function is None:
                continue
            if not callable(function):
                raise ValueError(
                    f"{step} must be a function of a batch, got {function!r}; wrap it, as in "
                    "generate=lambda z: model(torch.from_numpy(z)) or embedder=ge.embed"
                )
            batch, name = function(batch), f"the result of {step}"
        array = as_array(batch, name)
        if array.shape[:1] != (count,):
            raise ValueError(f"{name} has shape {array.shape}; return {count} samples, one a row")
        # Copied, since a network may write its next batch into the same memory.
        rows.append(check_features(array.reshape(count, -1), name, min_rows=1).copy())
    return np.concatenate(rows)


def check_factors(factors: ArrayLike, count: int, of: str) -> Array:
    """A column for each true factor, and a row for each of the ``count`` rows of ``of``."""
    table = check_features(factors, "factors").astype(np.float64)
    if len(table) != count:
        raise ValueError(f"factors has {len(table)} rows and {of} has {count}; give each the same")
    if not (spread := np.ptp(table, axis=0)).all():
        raise ValueError(f"column {spread.argmin()} of factors never changes; leave it out")
    return table


def rows_near(
    factors: Array, column: int, level: float, samples: int, random: np.random.Generator
) -> Array:
    """The rows whose factor is nearest to its quantile ``level``, with ties broken at random."""
    factor = factors[:, column]
    value = np.quantile(factor, level, method="inverted_cdf")
    if (factor % 1 == 0).all() and (found := np.sum(factor == value)) < samples:
        raise ValueError(  # the nearest label is another class, not a similar one
            f"column {column} of factors holds whole numbers, and only {found} rows have the "
            f"label {value:g}; pass more real rows, or lower samples from {samples}"
        )
    order = random.permutation(len(factor))
    return order[np.argsort(np.abs(factor[order] - value), kind="stable")[:samples]]
