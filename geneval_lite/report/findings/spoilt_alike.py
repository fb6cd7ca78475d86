"""Gross damage makes twins and empties groups, so spoil real images alike, and count again.

An embedder may not know a blurred forest for a forest. But wherever it puts blurred real ones, a
model that draws forests puts samples there too.
"""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage

from ..._core.checks import Array
from ..._pairs.nearest import nearest
from ...images.features import Features
from ..inputs import Set
from ..results import Exhibit, Finding
from .case import Case, K, Neighbors
from .pixels import MOST_IMAGES, Looks, cut, measure

TRIED = 250  # real images, on which the strength of each damage is chosen


class Damage(NamedTuple):
    """The measure that shows it, the strengths to choose from, and how it is done to an image."""

    measure: str
    strengths: Array
    apply: Callable[[Array, float], Array]


def _blur(x: Array, width: float) -> Array:
    return ndimage.gaussian_filter(x, width, output=np.float32, mode="nearest", axes=(0, 1))


def _noise(x: Array, level: float) -> Array:
    bands = 3 if np.ptp(x, axis=2).any() else 1
    rng = np.random.default_rng(x.sum(dtype=np.int64))  # the same each time, for the cache
    return x + level * rng.standard_normal((*x.shape[:2], bands), np.float32)


# By the words of `appearance`, in the order in which they are done. The steps are coarse, so that
# the checkpoints of one model share the spoilt images' features.
_gains = np.arange(9, 0, -1) / 10
DAMAGES = {
    "blurrier": Damage("sharpness", np.geomspace(0.5, 8, 9), _blur),
    "darker": Damage("brightness", _gains, lambda x, gain: gain * x),
    "lower in contrast": Damage("contrast", _gains, lambda x, gain: gain * x),
    "lifted": Damage("brightness", np.arange(4.0, 200, 8), np.add),  # what that step darkened
    "noisier": Damage("noise", np.geomspace(3.125, 100, 21), _noise),
}


def recount(
    case: Case,
    looks: tuple[Looks, Looks],
    words: Collection[str],
    diagnose: Callable[[Case], Collection[Finding]],
) -> dict[str, Finding]:
    """The findings by kind, against real images with the damage that ``words`` name."""
    images, embed, side = case.real.images, case.embed, looks[0].side
    assert images is not None and embed
    rows = np.sort(case.rng("spoilt").permutation(len(images))[:MOST_IMAGES])
    steps = _fitted(case, looks, words)

    def spoilt(image: Array) -> Array:
        image = np.asarray(ImageOps.cover(Image.fromarray(image), (side, side)))
        for word, strength in steps.items():
            image = _spoil(image, word, strength)
        return image

    def kept(key: str, make: Callable[[], Array]) -> Array:
        return case.kept(f"{key}, spoilt by {steps} at {side}", make)

    x, y = (
        kept("features", lambda: embed(map(spoilt, images[rows]))),
        case.generated.features.values,
    )
    k = min(K, len(x) - 1, len(y) - 1)
    alike = replace(
        case,
        real=Set(case.real.role, None, Features(x)),
        real_neighbors=Neighbors(*nearest(x, None, k)),
        nearest_real=Neighbors(*nearest(y, x, k)),
        nearest_generated=Neighbors(*nearest(x, y, k)),
        scores={},
        kept=kept,
        predicted=None,
    )

    def unspoilt(exhibit: Exhibit) -> Exhibit:
        if any(sample.role != case.real.role for sample in exhibit.samples):
            return exhibit
        return replace(exhibit, samples=case.real.samples(rows[s.index] for s in exhibit.samples))

    def restated(found: Finding) -> Finding:
        message = f"{found.message} That is against real images with much the same damage."
        return replace(found, message=message, evidence=tuple(map(unspoilt, found.evidence)))

    return {found.kind: restated(found) for found in diagnose(alike)}


def _fitted(case: Case, looks: tuple[Looks, Looks], words: Collection[str]) -> dict[str, float]:
    """The strengths that bring the measures of real patches nearest to those of the samples."""
    (real, generated), steps = looks, {}
    assert case.real.images is not None
    some = case.rng("patches").permutation(len(real.rows))[:TRIED]
    patches = [cut(image, real.side)[1] for image in case.real.images[real.rows[some]]]
    clean = measure(list(zip(patches, patches, strict=True)))
    for word, (name, strengths, _) in DAMAGES.items():
        if not (word in words or (word == "lifted" and "lower in contrast" in steps)):
            continue
        whole = real.measures[name][some].mean()  # a patch's colour is not its image's
        aim = generated.measures[name].mean() * (clean[name].mean() / whole if whole else 1)
        tried = [patches, *([_spoil(x, word, s) for x in patches] for s in strengths.tolist())]
        means = np.array([measure(list(zip(x, x, strict=True)))[name].mean() for x in tried])
        if best := np.abs(means - aim).argmin():  # or an earlier step has done this as well
            steps[word], patches = float(strengths[best - 1]), tried[best]
    return steps


def _spoil(image: Array, word: str, strength: float) -> Array:
    spoilt = DAMAGES[word].apply(image, strength)
    return np.rint(spoilt, dtype=np.float32).clip(0, 255).astype(np.uint8)
