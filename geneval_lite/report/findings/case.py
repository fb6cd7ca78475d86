"""Everything that the findings may look at, all of it from the pass that gave the scores."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..._core.checks import Array
from ...scores.score import Score
from ..inputs import Set

K = 5  # neighbours that the findings need of each point, where a set has so many


class Neighbors(NamedTuple):
    """Row numbers and exact distances, each of shape (n, K or more), the nearest first."""

    index: Array  # type: ignore[assignment]
    distance: Array


@dataclass(frozen=True, eq=False)
class Case:
    """One generated set against the real one.

    Attributes
    ----------
    real, generated
        The two sets, each of 4 rows or more.
    real_neighbors, generated_neighbors
        Each point's neighbours within its own set, itself left out.
    nearest_real, nearest_generated
        The real neighbours of each sample, and the generated neighbours of each real point.
    scores
        Those that the user chose. Messages quote them, and no finding rests on them.
    seed
        The source of all randomness.
    kept
        ``kept(key, make)`` calls ``make()`` once for a real set, however many models are scored.
    predicted
        With labels, the classes that a probe fitted to the real features gives to the real set
        (cross-validated) and to the samples.
    embed
        From further images to their features, if the embedder is at hand.
    """

    real: Set
    generated: Set
    real_neighbors: Neighbors
    generated_neighbors: Neighbors
    nearest_real: Neighbors
    nearest_generated: Neighbors
    scores: Mapping[str, Score]
    seed: int
    kept: Callable[[str, Callable[[], Any]], Any]
    predicted: tuple[Array, Array] | None = None
    embed: Callable[[Iterable[Array]], Array] | None = None

    def rng(self, purpose: str) -> np.random.Generator:
        """A stream for one purpose alone, so that no draw depends on what ran before it."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode())])

    def quote(self, name: str) -> str:
        """A sentence that sets a score beside its baseline, if it is plainly the lower."""
        score = self.scores.get(name)
        if score is None or score.baseline is None or score.value > score.baseline - 0.01:
            return ""
        return (
            f" {name.capitalize()} is {score.value:.2f}, where real data has {score.baseline:.2f}."
        )
