"""The shifted search: copies that were only moved by whole pixels, mirrored and noised.

It takes brightness at its word, and so traces a patch of sky or a noisy garment that the warped
search cannot. Pixels are counted in grey levels, 0 to 255.
"""

import math
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import fft, spatial, special

from ..._core.checks import Array
from ..._core.compiled import compiled
from .reading import OneSize

WAVES = 4  # a window is summarised by its WAVES × WAVES slowest cosine waves
SHORTLIST = 16  # windows kept for each image
WINDOWS_AT_ONCE = 500_000  # bounds the memory of the search
BLANK = 0.1  # a source with less detail than this could be anybody's
PLAIN = 50.0  # added to the detail, so that plain and busy images share one threshold
NORMAL_QUANTILES = special.ndtri((np.arange(32) + 0.5) / 32)


class Match(NamedTuple):
    """One image's best match."""

    source: int
    shift: Array
    flipped: bool
    distance: float
    score: float


def best_matches(train: OneSize, sets: list[OneSize], max_shift: int) -> list[Match]:
    """The best match of each image of ``sets``, in one pass over ``train``."""
    steps = range(-max_shift, max_shift + 1)
    shifts = np.array(sorted(product(steps, steps), key=lambda shift: math.hypot(*shift)))
    shortlists = _shortlist(train, (batch for s in sets for batch in s.batches()), max_shift)
    images = (s.pixels(i) for s in sets for i in range(len(s)))
    return [_best_match(x, train, c, shifts) for x, c in zip(images, shortlists, strict=True)]


def _waves(side: int, max_shift: int) -> Array:
    """The slowest cosines on a window that leaves out both margins, at each place it can lie."""
    waves = fft.idct(np.eye(WAVES, side - 2 * max_shift), norm="ortho").astype(np.float32)
    slack = 2 * max_shift
    return np.concatenate([np.pad(waves, [(0, 0), (i, slack - i)]) for i in range(slack + 1)])


def _summaries(images: Array, down: Array, across: Array) -> Array:
    """A row for each window: its slow waves of brightness, then its overall red and blue tint."""
    planes = down @ np.ascontiguousarray(images.transpose(3, 0, 1, 2)) @ across.T
    places = len(down) // WAVES
    windows = planes.reshape(len(planes), -1, WAVES, places, WAVES).transpose(0, 1, 3, 2, 4)
    windows = windows.reshape(len(planes), -1, WAVES**2)
    summaries = np.zeros((windows.shape[1], WAVES**2 + 2))
    summaries[:, :-2] = windows.sum(axis=0) / len(windows)
    if len(windows) == 3:
        summaries[:, -2:] = windows[::2, :, 0].T - summaries[:, :1]
    return summaries


def _shortlist(train: OneSize, batches: Iterable[Array], max_shift: int) -> Array:
    """For each image, likely sources: a row of ``train``, plus ``len(train)`` if it is mirrored.

    Whatever fills the border, the middle of a shifted copy is one of the windows of its source,
    and noise all but cancels in slow waves. So their summaries nearly coincide.
    """
    down, across = (_waves(side, max_shift) for side in train.size)
    middle = slice(max_shift * WAVES, (max_shift + 1) * WAVES)
    wanted = np.concatenate(
        [
            np.stack([_summaries(x, down[middle], across[middle]) for x in (b, b[:, :, ::-1])], 1)
            for b in batches
        ]
    )
    n, per_image = len(wanted), (2 * max_shift + 1) ** 2
    gaps, candidates = np.empty((n, 0)), np.empty((n, 0), dtype=int)
    step = max(1, WINDOWS_AT_ONCE // per_image)
    for start in range(0, len(train), step):
        rows = range(start, min(start + step, len(train)))
        windows = np.concatenate([_summaries(b, down, across) for b in train.batches(rows)])
        tree = spatial.KDTree(windows, leafsize=32, balanced_tree=False, compact_nodes=False)
        ranks = range(1, min(SHORTLIST, len(windows)) + 1)
        # With eps=2 no window is passed over for one that is more than three times as far.
        gap, window = tree.query(wanted, k=ranks, eps=2, workers=-1)
        candidate = start + window // per_image + [[0], [len(train)]]
        gaps = np.hstack([gaps, gap.reshape(n, -1)])
        candidates = np.hstack([candidates, candidate.reshape(n, -1)])
        keep = np.arange(n)[:, None], np.argsort(gaps, axis=1, kind="stable")[:, :SHORTLIST]
        gaps, candidates = gaps[keep], candidates[keep]
    return candidates


def _best_match(image: Array, train: OneSize, candidates: Array, shifts: Array) -> Match:
    """The source and shift of least squared difference. Ties go to no flip, then the first."""
    error = math.inf
    for candidate in sorted(set(candidates.tolist())):
        mirror, row = divmod(candidate, len(train))
        pair = np.broadcast_arrays(image, train.pixels(row)[:, :: -1 if mirror else 1])
        sample, source = (np.array(side, order="C") for side in pair)
        error, winner = _align(sample, source, shifts, error)
        if winner >= 0:
            best = row, shifts[winner], bool(mirror), sample, source
    row, shift, flipped, sample, source = best
    score = _score(_overlap(sample, *shift), _overlap(source, *-shift))
    return Match(row, shift, flipped, math.sqrt(error) / 255, score)


@compiled(fastmath={"reassoc"})
def _align(image: Array, source: Array, shifts: Array, error: float) -> tuple[float, int]:
    """The least mean squared difference under ``error``, and the row of ``shifts`` (-1 if none)."""
    height, width, channels = image.shape
    image_rows, source_rows = image.reshape(height, -1), source.reshape(height, -1)
    winner = -1
    for s in range(len(shifts)):
        down, right = shifts[s, 0], shifts[s, 1] * channels
        length = width * channels - abs(right)
        count = (height - abs(down)) * length
        total = 0.0
        for y in range(max(down, 0), height + min(down, 0)):
            a, b = image_rows[y, max(right, 0) :], source_rows[y - down, max(-right, 0) :]
            for x in range(length):
                total += (a[x] - b[x]) ** 2  # whole numbers, so exact in any order
            if total / count >= error:
                break
        else:
            error, winner = total / count, s
    return error, winner


def _overlap(image: Array, down: int, right: int) -> Array:
    """The part of a shifted image that was not filled in."""
    height, width = image.shape[:2]
    return image[max(down, 0) : height + min(down, 0), max(right, 0) : width + min(right, 0)]


def _score(image: Array, source: Array) -> float:
    """The difference that added noise cannot explain, relative to the detail of the source."""

    def between_neighbors(combine: np.ufunc, x: Array) -> Array:
        vertical, horizontal = combine(x[1:], x[:-1]), combine(x[:, 1:], x[:, :-1])
        return np.concatenate([vertical.ravel(), horizontal.ravel()], dtype=np.float64)

    residual = image - source
    edges = between_neighbors(np.subtract, source)
    detail = np.mean(edges**2)
    if detail < BLANK:
        return math.inf
    # Noise is unrelated from one pixel to the next, so it adds nothing to this,
    patches = between_neighbors(np.multiply, residual).mean()
    # unless it was clipped, which lightens black and darkens white.
    error = np.mean(residual**2, dtype=np.float64)
    noise = math.sqrt(max(error - patches, 0)) * NORMAL_QUANTILES
    clipped = np.clip(np.arange(256)[:, None] + noise, 0, 255).mean(axis=1)[source.astype(int)]
    patches = np.clip(between_neighbors(np.multiply, image - clipped).mean(), 0, max(patches, 0))
    # Noise can hide a difference of about this size, which counts against the match.
    doubt = error / (2 * math.sqrt(residual.size))
    # Two plain images differ in their grain alone. A copy, even a soft one, keeps half of that.
    kept = np.mean(between_neighbors(np.subtract, image) * edges) / detail
    return float((patches + doubt) / (detail + PLAIN) + max(0.5 - kept, 0) ** 2)
