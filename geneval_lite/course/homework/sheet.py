"""What a sheet needs while it runs: its data, and a comparison for its tests."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geneval_lite._core.checks import Array

PRACTICE_SEED = 0


def load(sheet: str) -> dict[str, Array]:
    """The arrays that were handed out with a sheet, from the working folder."""
    path = Path(f"{sheet}.npz")
    if not path.is_file():
        raise FileNotFoundError(
            f"{path} came with this notebook; put it beside the notebook, in {Path.cwd()}"
        )
    with np.load(path) as stored:
        return _read_only(stored)


def practice(sheet: str) -> dict[str, Array]:
    """The arrays of a sheet's practice edition, which are made on the spot."""
    from .sources import draw

    return _read_only(draw(sheet, PRACTICE_SEED).data)


def _read_only(data: Mapping[str, ArrayLike]) -> dict[str, Array]:
    """So that one answer cannot change the data of the next."""
    arrays = {name: np.array(values) for name, values in data.items()}
    for array in arrays.values():
        array.flags.writeable = False
    return arrays


def check(got: Any, expected: ArrayLike, what: str, *, within: float = 1e-6) -> None:
    """Fail unless ``got`` has the shape of ``expected``, and each number is ``within`` of its own.

    >>> check([1, 2.5], [1, 2], "the two means")
    Traceback (most recent call last):
    AssertionError: the two means: expected [1. 2.], got [1.  2.5]
    """
    right = np.asarray(expected, dtype=float)
    try:
        values = np.asarray(got, dtype=float)
    except TypeError, ValueError:
        values = None
    if got is None or values is None:
        raise AssertionError(f"{what}: expected numbers, got {got!r:.80}")
    if values.shape != right.shape:
        raise AssertionError(f"{what}: expected the shape {right.shape}, got {values.shape}")
    if not np.allclose(values, right, rtol=0, atol=within):
        with np.printoptions(threshold=20, precision=6):
            raise AssertionError(f"{what}: expected {right}, got {values}")
