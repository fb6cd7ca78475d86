"""Run both searches, and judge their matches against those that held-out images find."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy import special

from ..._core.checks import Array
from . import shifts
from .reading import OneSize
from .warps import WarpedSearch

LEAST_HELD_OUT = 20  # of which half must be left when twins are taken out
CONFIDENCE = 0.9
# A held-out image below either of these is a training image over again, or all but. It would drag
# the threshold down to where only perfect copies are caught, so it is reported instead.
DUPLICATE, TWIN = 0.002, 0.2  # in the shifted search and in the warped one
# However unlike the training set the held-out images are, a copy must score below these. Samples
# can be plainer than real images, and plain images find closer matches by chance.
SHIFTED_CEILING, WARPED_CEILING = 1.0, 0.65


class NotHeldOut(ValueError):
    """Nearly all the held-out images are training images."""


@dataclass(frozen=True)
class Copies:
    """The best match of each generated image, whether or not it is close enough to be a copy.

    ``generated[i]`` resembles ``train[source[i]]``, mirrored left to right if ``flipped[i]``, then
    enlarged by ``zoom[i]`` and turned by ``angle[i]`` about its centre, then moved by ``shift[i]``.

    Attributes
    ----------
    is_copy
        Whether ``score`` is below ``threshold``.
    source
        The row of ``train``.
    shift
        Whole pixels (down, right), as ``np.roll(image, shift[i], (0, 1))`` would move it.
    flipped
        Whether the source was mirrored.
    distance
        The root-mean-square difference of the two where they overlap, with white as 1.
    score
        0 for an exact copy, and near 1 for an image that many others match as well as its source.
    threshold
        The score that few enough held-out images fall below.
    held_out_score
        The score of each held-out image.
    zoom, angle
        A factor, and degrees anticlockwise. They are 1 and 0 where a shift explains the sample.
    twins
        Pairs (row of ``held_out``, row of ``train``) that are the same picture or nearly. They do
        not set the threshold, but they count in ``baseline``.
    """

    is_copy: Array
    source: Array
    shift: Array
    flipped: Array
    distance: Array
    score: Array
    threshold: float
    held_out_score: Array
    zoom: Array
    angle: Array
    twins: Array

    @property
    def rate(self) -> float:
        """The share of generated images that are flagged."""
        return float(self.is_copy.mean())

    @property
    def baseline(self) -> float:
        """The share of held-out images that are flagged, twins of training images included."""
        return float(np.mean(self.held_out_score < self.threshold))


class _Standard(NamedTuple):
    """What the held-out images say. ``scale`` turns a shifted score into a warped one."""

    scale: float
    threshold: float
    score: Array
    twins: Array


class CopySearch:
    """A training set and its held-out images, ready for any number of generated sets of a size."""

    def __init__(
        self,
        train: Sequence[Array],
        held_out: Sequence[Array],
        size: tuple[int, int],
        max_shift: int,
        false_alarm_rate: float = 0.01,
    ) -> None:
        self.train, self.held_out = OneSize(train, size), OneSize(held_out, size)
        self.max_shift, self.rate = max_shift, false_alarm_rate
        self.warped = WarpedSearch(self.train.thumbnails())
        self.standard: _Standard | None = None

    def find(self, generated: Sequence[Array]) -> Copies:
        """The copies among ``generated``. The first call takes the held-out images along."""
        samples, n = OneSize(generated, self.train.size), len(generated)
        sets = [samples] if self.standard else [samples, self.held_out]
        matches = shifts.best_matches(self.train, sets, self.max_shift)
        self.standard = standard = self.standard or self._calibrate(matches[n:])
        source, shift, flipped, distance, shifted = map(np.array, zip(*matches[:n], strict=True))
        warped_source, poses, warped = self.warped.match(samples.thumbnails())
        shifted = shifted * standard.scale
        score = np.minimum(shifted, warped)

        # Where both searches flag one source, the plainer account of it is given.
        agreed = (source == warped_source) & (shifted < standard.threshold)
        zoom, angle = np.ones(n), np.zeros(n)
        for i in np.flatnonzero((warped < np.minimum(shifted, standard.threshold)) & ~agreed):
            source[i] = warped_source[i]
            flipped[i], zoom[i], angle[i], shift[i] = _moves(poses[i], samples.size)
            distance[i] = _distance(samples.rgb(int(i)), self.train.rgb(source[i]), poses[i])
        return Copies(
            is_copy=score < standard.threshold,
            source=source,
            shift=shift,
            flipped=flipped,
            distance=distance,
            score=score,
            threshold=standard.threshold,
            held_out_score=standard.score,
            zoom=zoom,
            angle=angle,
            twins=standard.twins,
        )

    def _calibrate(self, matches: list[shifts.Match]) -> _Standard:
        """Bring the two scores to one scale by their own thresholds, and set one for the lower."""
        source, *_, shifted = map(np.array, zip(*matches, strict=True))
        warped_source, _, warped = self.warped.match(self.held_out.thumbnails())
        duplicate = shifted < DUPLICATE
        twin = duplicate | (warped < TWIN)
        if (innocent := np.sum(~twin)) < LEAST_HELD_OUT / 2:
            raise NotHeldOut(
                f"all but {innocent} images of held_out are also in train, perhaps edited; "
                f"pass at least {LEAST_HELD_OUT} real images that the model never saw"
            )
        limit = np.clip(threshold(warped[~twin], self.rate), TWIN, WARPED_CEILING)
        scale = limit / np.clip(threshold(shifted[~twin], self.rate), DUPLICATE, SHIFTED_CEILING)
        score = np.minimum(shifted * scale, warped)
        limit = np.clip(threshold(score[~twin], self.rate), TWIN, limit)
        pairs = np.c_[np.arange(len(twin)), np.where(duplicate, source, warped_source)]
        return _Standard(float(scale), float(limit), score, pairs[twin])


def threshold(innocent: Array, rate: float) -> float:
    """A score that, with 90% confidence, at most ``rate`` of fresh images fall below."""
    scores, n = np.sort(innocent), len(innocent)
    # scores[k] is too high when k or fewer of the n fall in the lowest `rate` of all scores.
    safe = scores[special.bdtr(np.arange(n), n, rate) <= 1 - CONFIDENCE]
    if len(safe):
        return float(safe[-1])
    # Even the lowest is too high too often. Go lower, taking the tail to thin as the score squared.
    enough = math.log(1 - CONFIDENCE) / math.log1p(-rate)
    return float(scores[0]) * math.sqrt(n / enough)


def _moves(pose: Array, size: tuple[int, int]) -> tuple[bool, float, float, Array]:
    """The flip, zoom, angle and shift that come nearest to a pose."""
    linear, area = pose[:, :2] * np.divide.outer(size, size), np.linalg.det(pose[:, :2])
    (a, b), (c, d) = linear * [[1], [np.sign(area)]]
    shift = np.rint(-np.linalg.solve(linear, pose[:, 2] * size))
    return area < 0, abs(area) ** -0.5, math.degrees(math.atan2(b - c, a + d)), shift


def _distance(sample: Array, source: Array, pose: Array) -> float:
    """The root-mean-square difference from the source in that pose, where the two overlap."""
    size = np.array(sample.shape[1::-1])  # Pillow counts (right, down) from the corner
    linear = pose[::-1, 1::-1] * np.divide.outer(size, size)
    matrix = np.c_[linear, (pose[::-1, 2] + 0.5) * size - linear @ size / 2].ravel().tolist()
    picture = Image.fromarray(source).convert("RGBA")
    moved = np.asarray(
        picture.transform(picture.size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
    )
    difference = np.subtract(sample, moved[..., :3], dtype=np.float32)[moved[..., 3] == 255]
    return math.sqrt(np.mean(difference**2)) / 255
