"""The warped search: copies that were cropped, rescaled, turned, blurred, lit and compressed.

Shortlist sources, fit each to the sample by an affine map, a gain and a blur, and ask how much
less the best leaves unexplained than its rivals do. Lesson 05 derives the score.

A pose is a 2 × 3 matrix. It takes a place (down, right, 1) in the sample to one in the source.
"""

import numpy as np

from ..._core.arrays import blocks, first_twins
from ..._core.checks import Array
from ..._core.compiled import compiled
from ..._core.threads import in_parallel
from .crops import Crops
from .waves import SIDE, Band, places, thumbnails

COARSE, FINE = Band(16, 10, peak=7), Band(SIDE, 16, peak=7)
SHORTLIST = 64, 160  # one source in 128 is fitted coarsely, within these bounds
FINALISTS = 10  # sources fitted finely
RIVAL = 2  # the third best sets the standard, since the second may be the source's twin
CROWD = 8  # if the rival is this many times better than the shortlist's median, it is a twin too
# Plain shapes match by chance when the fit may do anything. An edit stays within these bounds:
CONTRAST = 0.5, 2.0  # the gain
KEPT = 0.65, 1.05  # the share of the source's side, along each axis
SLANT = 0.15  # the sine of a turn of 8.6°, or as much shear
FAINT = 1.0  # energy in the band that rounding to whole grey levels would give a blank image


class WarpedSearch:
    """The thumbnails of a training set, ready to be searched."""

    def __init__(self, train: Array) -> None:
        twins = first_twins(train.reshape(len(train), -1))
        self.rows = np.unique(twins)  # exact repeats would crowd out the rivals
        self.fine = train[self.rows]
        self.coarse = thumbnails(self.fine, COARSE.side)
        self.crops = Crops(self.coarse)

    def match(self, samples: Array) -> tuple[Array, Array, Array]:
        """The source, the pose and the score of each thumbnail: 0 for a copy, near 1 if none."""
        small = thumbnails(samples, COARSE.side)
        rows, poses = self.crops.shortlist(small, np.clip(len(self.rows) // 128, *SHORTLIST))
        done = in_parallel(
            lambda part: self._judge(samples[part], small[part], rows[part], poses[part]),
            blocks(len(samples), 1024 // rows.shape[1]),
        )
        source, pose, score = map(np.concatenate, zip(*done, strict=True))
        return self.rows[source], pose, score

    def _judge(
        self, samples: Array, small: Array, rows: Array, poses: Array
    ) -> tuple[Array, Array, Array]:
        left, _, rows, poses = _fit(COARSE, small, self.coarse, rows, poses)
        usual, half = np.median(left, axis=1), max(rows.shape[1] // 2, FINALISTS)
        rows, poses = rows[:, :half], poses[:, :half]
        left, _, rows, poses = _fit(COARSE, small, self.coarse, rows, poses, steps=2)
        rows, poses = rows[:, :FINALISTS], poses[:, :FINALISTS]
        left, gain, rows, poses = _fit(FINE, samples, self.fine, rows, poses, steps=3)
        rival = left[:, RIVAL] if left.shape[1] > RIVAL else 1.0
        score = left[:, 0] / np.maximum(rival, usual / CROWD)
        return rows[:, 0], poses[:, 0], np.where(_is_edit(gain[:, 0], poses[:, 0]), score, 1.0)


def _is_edit(gain: Array, poses: Array) -> Array:
    kept, slant = np.abs(poses[:, [0, 1], [0, 1]]), np.abs(poses[:, [0, 1], [1, 0]])
    placed = (kept > KEPT[0]) & (kept < KEPT[1]) & (slant < SLANT * kept)
    return placed.all(axis=1) & (gain > CONTRAST[0]) & (gain < CONTRAST[1])


def _fit(
    band: Band, samples: Array, train: Array, rows: Array, poses: Array, steps: int = 1
) -> tuple[Array, Array, Array, Array]:
    """The share of each sample's waves that each source leaves unexplained, least first.

    Beside it come the gain, the rows and the improved poses, in the same order. To first order a
    blur multiplies a wave by 1 − cf², and a small change of pose adds a mix of six ``slopes``. So
    all of it is one linear regression, repeated from the new pose (Lucas and Kanade's method).
    """
    at = places(band.side)
    gradient = np.gradient(samples, 1 / band.side, axis=(1, 2))
    slopes = band(np.stack([g * lever for g in gradient for lever in (at[:, None], at, 1)], axis=1))
    to_step = _inverse(slopes @ slopes.mT, damping=1e-4) @ slopes

    def rest(waves: Array) -> Array:
        """What no change of pose could supply."""
        flat = waves.reshape(len(samples), -1, waves.shape[-1])
        return (flat - flat @ to_step.mT @ slopes).reshape(waves.shape)

    wanted = band(samples)[:, None]
    target = rest(wanted)
    blur = (band.frequency / band.frequency.max()) ** np.array([[0], [2]], np.float32)
    for _ in range(steps):
        moved = _resample(train, rows.ravel(), poses.reshape(-1, 2, 3), at)
        terms = band(moved).reshape(*rows.shape, 1, -1) * blur
        free = rest(terms)
        weights = _inverse(free @ free.mT, damping=1e-6) @ (free @ target[..., None])
        residual = wanted - (weights.mT @ terms)[:, :, 0]
        step = (residual @ to_step.mT).reshape(poses.shape).clip(-0.1, 0.1)
        poses = poses + poses[..., :2] @ step
    residual, gain = rest(residual), weights[:, :, 0, 0]
    left = (np.vecdot(residual, residual) + FAINT) / (np.vecdot(target, target) + FAINT)
    left[gain <= 0] = 1  # a negative is not a copy
    order = np.arange(len(left))[:, None], np.argsort(left, axis=1, kind="stable")
    return left[order], gain[order], rows[order], poses[order]


def _inverse(grams: Array, damping: float) -> Array:
    """Inverses that stay finite where an image is blank, or is the same along one direction."""
    ridge = damping * np.trace(grams, axis1=-2, axis2=-1)[..., None, None] + 1e-6
    return np.linalg.inv(grams + ridge * np.eye(grams.shape[-1])).astype(np.float32)


@compiled(fastmath=True)
def _resample(train: Array, rows: Array, poses: Array, at: Array) -> Array:
    """Each source as seen from its pose: bilinear, with the edge continued outwards."""
    side = len(at)
    scale, centre, last = np.float32(side), np.float32(side / 2 - 0.5), np.float32(side - 1.001)
    moved = np.empty((len(rows), side, side), np.float32)
    ys, xs = np.empty(side, np.float32), np.empty(side, np.float32)
    for k in range(len(rows)):
        source, pose = train[rows[k]], poses[k]
        for i in range(side):
            for axis, out in enumerate((ys, xs)):
                start = (pose[axis, 0] * at[i] + pose[axis, 2]) * scale + centre
                slope = pose[axis, 1] * scale
                for j in range(side):
                    out[j] = min(max(start + slope * at[j], np.float32(0)), last)
            for j in range(side):
                y, x = np.uint32(ys[j]), np.uint32(xs[j])
                down, right = ys[j] - np.float32(y), xs[j] - np.float32(x)
                upper = source[y, x] + right * (source[y, x + 1] - source[y, x])
                lower = source[y + 1, x] + right * (source[y + 1, x + 1] - source[y + 1, x])
                moved[k, i, j] = upper + down * (lower - upper)
    return moved
