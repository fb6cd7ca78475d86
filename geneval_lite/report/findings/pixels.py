"""Plain measures of how an image looks, which no embedder can overlook."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from ..._core.arrays import blocks
from ..._core.checks import Array
from ...images.loading import Images
from .case import Case

MOST_IMAGES = 1000  # of a set: enough for any difference that is worth a finding
LEAST_IMAGES = 250
MOST_PIXELS = 2**25  # read from a set, unless that leaves fewer than LEAST_IMAGES
GRID = 32  # colour is read from so many rows and columns, spread over the image
PATCH = 64  # and detail from a square of this side in its middle
LEAST_SIDE = 8
FLAT = 1  # levels between the least and the greatest pixel of a blank frame
LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601


class Looks(NamedTuple):
    """Some rows of a set, each measure of their images, and which of them are blank."""

    rows: Array
    measures: dict[str, Array]
    blank: Array
    side: int  # the shorter side, in pixels, at which they were measured


def look_at(case: Case) -> tuple[Looks, Looks] | None:
    """The real images and the samples, both at the resolution of the smaller. None without any."""
    real, generated = case.real.images, case.generated.images
    if real is None or generated is None:
        return None
    sides = case.kept("side", lambda: _side(real)), _side(generated)
    if (side := min(sides)) < LEAST_SIDE:
        return None

    def look(images: Images, own_side: int) -> Looks:
        count = np.clip(MOST_PIXELS // own_side**2, LEAST_IMAGES, MOST_IMAGES)
        rows = np.sort(case.rng("pixels").permutation(len(images))[:count])
        parts = [measure([cut(images[i], side) for i in rows[b]]) for b in blocks(len(rows), 64)]
        measures = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return Looks(rows, measures, measures.pop("range") <= FLAT, side)

    return case.kept(f"looks at {side}", lambda: look(real, sides[0])), look(generated, sides[1])


def _side(images: Images) -> int:
    """The usual length of the shorter side."""
    return int(np.median([min(images[i * len(images) // 5].shape[:2]) for i in range(5)]))


def cut(image: Array, side: int) -> tuple[Array, Array]:
    """A grid over the whole image, and a patch of it when its shorter side is ``side``."""
    height, width = image.shape[:2]
    count, length = min(GRID, side), min(PATCH, side)
    rows, columns = ((2 * np.arange(count) + 1) * n // (2 * count) for n in (height, width))
    span = length * min(height, width) / side
    top, left = (height - span) // 2, (width - span) // 2
    if span == length:
        patch = image[int(top) : int(top) + length, int(left) : int(left) + length]
    else:
        box = left, top, left + span, top + span
        patch = np.asarray(
            Image.fromarray(image).resize((length,) * 2, Image.Resampling.LANCZOS, box)
        )
    return image[rows][:, columns], patch.copy()


def measure(cuts: list[tuple[Array, Array]]) -> dict[str, Array]:
    """The colour of each grid, and the detail of each patch."""
    grids, patches = (np.stack(each) for each in zip(*cuts, strict=True))
    colour = np.ascontiguousarray(grids.reshape(len(cuts), -1, 3).transpose(2, 0, 1), np.float32)
    most, least = colour.max(axis=0), colour.min(axis=0)
    grey, detail = np.tensordot(LUMA, colour, 1), patches @ LUMA
    means = colour.mean(axis=2)
    casts = (3 * means - means.sum(axis=0)) / 2  # each channel, less the mean of the other two

    def change(step: int) -> Array:
        down, across = (
            detail[:, step:] - detail[:, :-step],
            detail[..., step:] - detail[..., :-step],
        )
        return np.sqrt(np.mean(down**2, axis=(1, 2)) + np.mean(across**2, axis=(1, 2)))

    # Second differences both ways cancel shading and straight edges, and multiply white noise by 6
    # (Immerkær 1996). Their lower quartile, 0.32 σ for a Gaussian, is from the smooth parts.
    grain = np.abs(np.diff(np.diff(detail, 2, axis=1), 2, axis=2)).reshape(len(cuts), -1)
    quartile = np.partition(grain, grain.shape[1] // 4)[:, grain.shape[1] // 4]
    return {
        "brightness": grey.mean(axis=1),
        "contrast": grey.std(axis=1),
        "saturation": 100 * np.mean((most - least) / most.clip(1), axis=1),
        **dict(zip(("red", "green", "blue"), casts, strict=True)),
        "clipping": 100 * np.mean((most == 255) | (least == 0), axis=1),
        "sharpness": 100 * change(1) / change(3).clip(1),
        "noise": quartile / (6 * 0.32),
        "range": np.maximum(np.ptp(colour, axis=2).max(axis=0), np.ptp(detail, axis=(1, 2))),
    }
