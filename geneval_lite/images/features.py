"""Features that remember how they were made, and the file that they are kept in."""

import json
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._core.checks import Array, check_same_embedder, check_same_width
from .._core.writing import replacing
from ..metrics.moments import Moments

FORMAT = 1
MARK = "geneval_lite"  # the array that tells our files from others
WIDEST_WITH_SIGMA = 4096  # its covariance takes 134 MB
PER_ROW = ("logits", "spatial", "labels")


@dataclass(frozen=True)
class Origin:
    """How a set of features was made: all that a paper must report for others to repeat it.

    Attributes
    ----------
    embedder, weights_sha256, resize
        The embedder's name, the hash of its weights, and how the images were resized, in words.
    is_fid
        Whether those are the standard Inception weights.
    device, version
        Where the network ran, and under which release of geneval-lite.
    left_out
        How many other files lay among the images.
    formats, resolutions
        How many images had each format, and each size.
    """

    embedder: str
    weights_sha256: str | None
    resize: str
    is_fid: bool  # only the standard Inception weights earn that name
    device: str
    version: str
    left_out: int
    formats: dict[str, int]
    resolutions: dict[str, int]


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """One row for each image. Every metric takes it as it would an ``(n, d)`` array.

    ``a + b`` and ``sum(shards)`` join sets, and keep what all of them have.

    Attributes
    ----------
    values : array, (n, d)
    space : str or None
        The embedder and its weights. Sets from different spaces are never compared or joined.
    origin : Origin or None
        How the features were made.
    logits : array or None
        There if the embedder is a classifier.
    names : tuple of str or None
        There if the images were files.
    spatial : array or None
        The features of sFID, if the embedder has them.
    labels : array or None
        Each image's class, if its files gave one.
    """

    values: Array
    space: str | None = None
    origin: Origin | None = None
    logits: Array | None = None
    names: tuple[str, ...] | None = None
    spatial: Array | None = None
    labels: Array | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Features {self.shape} by {self.space or 'an unknown embedder'}>"

    def __getitem__(self, index: Any) -> Any:
        """Several rows are still Features, of the same space; anything else is a plain array."""
        values = self.values[index]
        if isinstance(index, tuple) or values.ndim != 2:
            return values
        names = self.names and tuple(self.names[i] for i in np.arange(len(self))[index])
        extras = {key: array[index] for key, array in self._extras().items()}
        return replace(self, values=values, names=names, **extras)

    def __add__(self, other: Features) -> Features:
        if not isinstance(other, Features):  # NumPy would otherwise add the numbers
            raise TypeError("+ joins Features to Features; for arithmetic, use .values")
        return join([self, other])

    def __radd__(self, other: Any) -> Features:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def _extras(self) -> dict[str, Any]:
        return {key: array for key in PER_ROW if (array := getattr(self, key)) is not None}

    @property
    def shape(self) -> tuple[int, ...]:
        """``(images, dimensions)``."""
        return self.values.shape

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write to ``path`` a ``.npz`` file that ``load_features`` reads, and pytorch-fid too."""
        if Path(path).suffix.lower() != ".npz":
            raise ValueError(f"path must end in .npz, got {path}")
        origin = self.origin and asdict(self.origin)
        about = {"format": FORMAT, "space": self.space, "origin": origin, "names": self.names}
        text = np.frombuffer(json.dumps(about).encode(), np.uint8)
        arrays: dict[str, Any] = {MARK: text, "features": self.values, **self._extras()}
        if len(self) > 1 and self.shape[1] <= WIDEST_WITH_SIGMA:
            moments = Moments.of(self.values)
            arrays |= {"mu": moments.mean, "sigma": moments.covariance}
        with replacing(path) as file:
            np.savez(file, **arrays)


def join(shards: Sequence[Features], names: Sequence[str] = ()) -> Features:
    """All the rows of several sets of one embedder, copied once."""
    named = dict(zip(names or [f"shard {i + 1}" for i in range(len(shards))], shards, strict=True))
    check_same_embedder(**named)
    by_width = {shard.shape[1]: name for name, shard in named.items()}
    check_same_width(**{name: width for width, name in by_width.items()})
    arrays: dict[str, Any] = {
        key: np.concatenate([getattr(shard, key) for shard in shards])
        for key in ("values", *PER_ROW)
        if all(getattr(shard, key) is not None for shard in shards)
    }
    if all(shard.names is not None for shard in shards):
        arrays["names"] = tuple(name for shard in shards for name in shard.names or ())
    origins = [shard.origin for shard in shards if shard.origin]
    if len({origin.resize for origin in origins}) > 1:
        raise ValueError("the shards were cropped or resized differently; embed all alike")
    if len(origins) == len(shards):
        arrays["origin"] = replace(
            origins[0],
            left_out=sum(origin.left_out for origin in origins),
            formats=_total([origin.formats for origin in origins]),
            resolutions=_total([origin.resolutions for origin in origins]),
        )
    return Features(space=shards[0].space if all(s.space for s in shards) else None, **arrays)


def _total(counts: list[dict[str, int]]) -> dict[str, int]:
    return dict(sum(map(Counter, counts), Counter[str]()).most_common())


def restore(stored: Mapping[str, Any]) -> Features:
    """The features out of the arrays that ``Features.save`` wrote."""
    about = json.loads(stored[MARK].tobytes())
    if about["format"] != FORMAT:
        raise ValueError(f"it has format {about['format']}, not {FORMAT}; upgrade geneval-lite")
    origin = about["origin"] and Origin(*(about["origin"][f.name] for f in fields(Origin)))
    names = about["names"] and tuple(about["names"])
    extras = {key: stored.get(key) for key in PER_ROW}
    return Features(stored["features"], about["space"], origin, names=names, **extras)
