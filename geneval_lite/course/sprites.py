"""Sprites in the manner of dSprites: one white shape on black, drawn from five known factors."""

import functools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from .._core.checks import Array, Seed
from .._core.compiled import compiled

SIZE = 32  # pixels a side
FACTORS = ("shape", "scale", "rotation", "x", "y")
POSE = FACTORS[1:]
TRAINING_SHAPES = ("ell", "arrow", "heart")  # what the shipped autoencoders saw

_RADIUS = (5.0, 9.0)  # pixels from the centre to the farthest corner, smallest and largest
_TRAVEL = 6.0  # pixels that the centre can move each way; no sprite touches the border
_EDGE = 1.5  # pixels over which the outline fades, so that an image is continuous in its pose
_GRID, _REACH = 128, 1.25  # the table of distances to an outline: cells a side, and half its width

_T = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_HEART = 13 * np.cos(_T) - 5 * np.cos(2 * _T) - 2 * np.cos(3 * _T) - np.cos(4 * _T)
_OUTLINES: dict[str, ArrayLike] = {
    "ell": [(0, 0), (4, 0), (4, 2), (2, 2), (2, 6), (0, 6)],
    "flag": [(0, 0), (2, 0), (2, 4), (7, 6), (2, 9), (0, 9)],
    "arrow": [(-1.3, 0), (1.3, 0), (1.3, 5), (4, 5), (0, 10), (-4, 5), (-1.3, 5)],
    "heart": np.column_stack([16 * np.sin(_T) ** 3, _HEART]),
    "wedge": [(0, 0), (5, 0), (0, 8)],
    "hook": [(0, 0), (6, 0), (6, 8), (4, 8), (4, 2), (2, 2), (2, 4), (0, 4)],
    "tee": [(-1, 0), (1, 0), (1, 4), (3, 4), (3, 6), (-3, 6), (-3, 4), (-1, 4)],
    "stairs": [(0, 0), (6, 0), (6, 6), (4, 6), (4, 4), (2, 4), (2, 2), (0, 2)],
    "key": [
        (0, 0),
        (3, 0),
        (3, 1.5),
        (1.5, 1.5),
        (1.5, 5),
        (3, 5),
        (3, 9),
        (-1.5, 9),
        (-1.5, 5),
        (0, 5),
    ],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "ellipse": np.column_stack([np.cos(_T) / 2, np.sin(_T)]),
    "disc": np.column_stack([np.cos(_T), np.sin(_T)]),
}
SHAPES = tuple(_OUTLINES)


@functools.cache
def _depth(shape: str) -> Array:
    """How far each grid point lies inside the outline (negative outside), at radius 1."""
    if shape not in _OUTLINES:
        raise ValueError(f"shape must be one of {', '.join(SHAPES)}, got {shape!r}")
    corners = np.asarray(_OUTLINES[shape]) @ np.array([1, 1j])  # points as complex numbers
    corners -= complex(np.mean([corners.real.min(), corners.real.max()]), 0)
    corners -= complex(0, np.mean([corners.imag.min(), corners.imag.max()]))
    corners /= np.abs(corners).max()
    axis = np.linspace(-_REACH, _REACH, _GRID)
    offsets = (axis + 1j * axis[:, None])[..., None] - corners
    edges = np.roll(corners, -1) - corners
    distance = np.abs(offsets - (offsets / edges).real.clip(0, 1) * edges).min(axis=-1)
    winding = np.angle(np.roll(offsets, -1, axis=-1) / offsets).sum(axis=-1)
    return np.where(np.abs(winding) > np.pi, distance, -distance)


@compiled()
def _draw(depth: Array, poses: Array) -> Array:
    images = np.zeros((len(poses), SIZE, SIZE), np.float32)
    cells, middle = (_GRID - 1) / (2 * _REACH), (_GRID - 1) / 2
    for n in range(len(poses)):
        scale, turn, x, y = poses[n]
        radius = _RADIUS[0] + scale * (_RADIUS[1] - _RADIUS[0])
        cos, sin = np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)
        x = (SIZE - 1) / 2 + (2 * x - 1) * _TRAVEL
        y = (SIZE - 1) / 2 - (2 * y - 1) * _TRAVEL  # rows count downwards
        reach = radius + _EDGE / 2
        for row in range(int(y - reach) + 1, int(y + reach) + 1):
            for column in range(int(x - reach) + 1, int(x + reach) + 1):
                # Undo the pose, to find where this pixel falls on the upright shape.
                right, up = (column - x) * cells / radius, (y - row) * cells / radius
                u, v = middle + cos * right + sin * up, middle - sin * right + cos * up
                if 0 <= u < _GRID - 1 and 0 <= v < _GRID - 1:
                    i, j = int(v), int(u)
                    low = depth[i, j] + (u - j) * (depth[i, j + 1] - depth[i, j])
                    high = depth[i + 1, j] + (u - j) * (depth[i + 1, j + 1] - depth[i + 1, j])
                    inside = (low + (v - i) * (high - low)) * radius
                    images[n, row, column] = min(max(0.5 + inside / _EDGE, 0.0), 1.0)
    return images


def render(
    shape: str = "ell",
    *,
    scale: ArrayLike = 1.0,
    rotation: ArrayLike = 0.0,
    x: ArrayLike = 0.5,
    y: ArrayLike = 0.5,
) -> Array:
    """Images ``(n, 32, 32)`` in 0…1. Each factor is one number or n of them.

    ``scale``, ``x`` and ``y`` run from 0 to 1 (small to large, left to right, bottom to top).
    ``rotation`` is in turns, anticlockwise.

    >>> render("arrow", rotation=[0, 0.25, 0.5]).shape
    (3, 32, 32)
    """
    poses = np.stack(np.broadcast_arrays(scale, rotation, x, y), axis=-1).reshape(-1, 4)
    poses = poses.astype(np.float64)
    poses[:, 1] %= 1
    for name, values in zip(POSE, poses.T, strict=True):
        if not ((values >= 0) & (values <= 1)).all():
            raise ValueError(f"{name} must lie in 0…1, got {values.min()}…{values.max()}")
    return _draw(_depth(shape), poses)


def sample(
    count: int, *, shapes: Sequence[str] = TRAINING_SHAPES, rng: Seed = 0
) -> tuple[Array, Array]:
    """Random sprites and their independent, uniform factors, a column for each of ``FACTORS``."""
    random = np.random.default_rng(rng)
    factors = np.column_stack([random.integers(len(shapes), size=count), random.random((count, 4))])
    images = np.empty((count, SIZE, SIZE), np.float32)
    for number, shape in enumerate(shapes):
        rows = factors[:, 0] == number
        images[rows] = _draw(_depth(shape), factors[rows, 1:])
    return images, factors


def mixing(amount: float) -> Array:
    """A rotation of four latents: at 0 none, at 1 every latent moves all four factors equally.

    >>> (2 * mixing(1)).round().astype(int).tolist()
    [[1, -1, -1, -1], [1, 1, -1, 1], [1, 1, 1, -1], [1, -1, 1, 1]]
    """
    quarter_turn = np.array([[0, -1, -1, -1], [1, 0, -1, 1], [1, 1, 0, -1], [1, -1, 1, 0]])
    angle = amount * np.pi / 3
    return np.cos(angle) * np.eye(4) + np.sin(angle) * quarter_turn / np.sqrt(3)


def generator(shape: str = "ell", *, mix: float = 0.0) -> Callable[[Array], Array]:
    """A function from ``(n, 4)`` standard normals to sprites; unmixed, the latents are ``POSE``.

    A rotated standard normal is a standard normal, so ``mix`` changes what each latent means
    and leaves the distribution of images exactly as it was.
    """

    def generate(latents: Array) -> Array:
        scale, rotation, x, y = ndtr(latents @ mixing(mix)).T
        return render(shape, scale=scale, rotation=rotation, x=x, y=y)

    return generate
