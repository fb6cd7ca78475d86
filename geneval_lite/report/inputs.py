"""Paths, images, features or statistics in; sets of features that may be compared out."""

import base64
import io
import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._core.checks import Array, check_count, check_features, check_same_embedder, check_same_width
from .._core.text import plain
from ..images.embedders import DEFAULT, RECIPES, Embedder, get_embedder
from ..images.embedding import embed
from ..images.features import Features
from ..images.files import UNDECODABLE, some, suffix
from ..images.loading import Contents, read
from ..images.pixels import Reading
from ..images.sequence import Images, is_stream
from ..metrics.moments import Moments
from . import conditions
from .results import Sample

THUMBNAIL = 160
STORED = "its stored statistics give the Fréchet distance, and its samples all other scores"


@dataclass(frozen=True, eq=False)
class Set:
    """One side of an evaluation.

    ``features`` has no rows until the images are embedded, and where only ``moments`` were given.
    A set with both takes its Fréchet distances from the moments, and all else from the features.
    ``labels`` are whole numbers or class names, and mean the same in every set that was checked.
    """

    role: str
    path: str | None
    features: Features
    images: Images | None = None
    moments: Moments | None = None
    spatial_moments: Moments | None = None
    labels: Array | None = None
    prompts: tuple[str, ...] | None = None
    notes: tuple[str, ...] = ()
    rows: Array | None = None  # of the source, if only some are used
    scaled: bool = False  # by the reader's value_range, and not by a load_images of its own

    def __str__(self) -> str:
        return f"{self.role} ({plain(self.path)})" if self.path else self.role

    @property
    def count(self) -> int | None:
        """The number of samples, also before they are embedded. None for bare statistics."""
        return len(self.features if self.images is None else self.images) or None

    def sample(self, size: int, seed: int) -> Set:
        """A random ``size`` of its samples, as ``max_samples`` draws them."""
        rows = _drawn(self.count or 0, size, seed)
        return replace(
            self,
            features=self.features[rows] if len(self.features) else self.features,
            images=self.images and self.images[rows],
            labels=None if self.labels is None else self.labels[rows],
            prompts=self.prompts and tuple(self.prompts[row] for row in rows),
            rows=rows if self.rows is None else self.rows[rows],
        )

    def samples(self, rows: Iterable[Any]) -> tuple[Sample, ...]:
        """Those rows as evidence, with pictures if there are images."""
        names = self.features.names
        given = range(self.count or 0) if self.rows is None else self.rows
        return tuple(
            Sample(self.role, int(given[i]), names[i] if names else None, self._thumbnail(i))
            for i in map(int, rows)
        )

    def _thumbnail(self, row: int) -> str | None:
        if self.images is None:
            return None
        picture, file = Image.fromarray(self.images[row]), io.BytesIO()
        picture.thumbnail((THUMBNAIL, THUMBNAIL))
        kind = "png" if max(picture.size) <= 64 else "jpeg"
        picture.save(file, kind, quality=90)
        return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"


def path_of(source: Any) -> str | None:
    """``source`` as the user wrote it, if it is a path."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else None


@dataclass(eq=False, kw_only=True)
class Reader:
    """Opens sets, refuses what cannot be compared, and only then embeds, with one network."""

    embedder: Any = None
    weights: str | os.PathLike[str] | None = None
    device: Any = None
    batch_size: int | None = None
    value_range: tuple[float, float] | None = None
    layout: str | None = None
    progress: bool = True
    cache: bool = True
    center_crop: bool = False
    max_samples: int | None = None
    clip: bool = False
    seed: int = 0
    spatial: bool = False

    def __post_init__(self) -> None:
        for name in "batch_size", "max_samples":
            if getattr(self, name) is not None:
                check_count(getattr(self, name), name)
        if isinstance(self.embedder, str) and self.embedder not in RECIPES:
            get_embedder(self.embedder)
        self.how = Reading(self.value_range, self.layout, self.center_crop, self.clip)
        self.model: Embedder | None = None  # set once there are images to embed
        self._labels: conditions.Labels | None = None  # the real set's, which all others follow
        self._columns: list[str] | None = None  # likewise

    def open(
        self,
        role: str,
        source: Any,
        *,
        labels: Any = None,
        prompts: Any = None,
        beside: Iterable[Any] = (),
    ) -> Set:
        """A set, with nothing embedded yet. The real one is opened first.

        ``labels`` and ``prompts`` are a sequence, a file, or True to take them from the source.
        ``beside`` are the other sets' sources, which are left out if this one's folder holds them.
        """
        notes: list[str] = []
        try:
            contents = read(source, self.how, {*filter(None, map(_place, beside))})
            if contents.samples is None and role == "train":
                raise ValueError("train holds only statistics; pass its images or features")
            if isinstance(images := contents.samples, Images):
                contents = _tried(contents, images)
            parts = self._parts(role, contents, labels, prompts, notes)
        except ValueError as error:
            message = str(error) if str(error).startswith(role) else f"{role}: {error}"
            raise ValueError(message) from error
        opened = Set(role, path_of(source), scaled=not isinstance(source, Images), **parts)
        if opened.images is None and not opened.features.space and self.embedder is not None:
            notes.append(
                f"that {self.embedder} made it is your statement; only its width was checked"
                if isinstance(self.embedder, str)
                else "it holds features already, so your embedder was not run on it"
            )
        return _noted(opened, *contents.notes, *notes)

    def _parts(
        self, role: str, contents: Contents, labels: Any, prompts: Any, notes: list[str]
    ) -> dict[str, Any]:
        """The fields of a Set."""
        samples, moments = contents.samples, contents.moments
        parts: dict[str, Any] = {"moments": moments, "spatial_moments": contents.spatial_moments}
        if samples is None:
            assert moments is not None
            return parts | {"features": Features(np.empty((0, len(moments.mean))), moments.space)}
        if isinstance(samples, Features):
            values = check_features(samples.values, role, min_rows=1)
            order = self._order(role, contents.columns)
            samples = replace(samples, values=values.take(order, axis=1) if order else values)
        rows = np.arange(len(samples))
        if self.max_samples and len(rows) > self.max_samples and role != "train":
            notes.append(f"a random {self.max_samples:,} of its {len(rows):,} samples are used")
            rows = _drawn(len(rows), self.max_samples, self.seed)
            samples, parts["rows"] = samples[rows], rows
        if labels is not None and labels is not False:
            found = conditions.labels_of(contents, labels, rows, notes)
            self._labels = found if role == "real" else self._labels
            parts["labels"] = conditions.matched(found, self._labels or found, notes)
        if prompts is not None and prompts is not False:
            parts["prompts"] = conditions.prompts_of(contents, prompts, rows, notes)
        if isinstance(samples, Images):
            return parts | {"features": Features(np.empty((0, 0))), "images": samples}
        notes += [STORED] * (moments is not None)
        return parts | {"features": samples}

    def _order(self, role: str, columns: list[str] | None) -> list[int] | None:
        """Which columns of a table go with the real table's, where their order differs."""
        self._columns = real = columns if role == "real" else self._columns
        if not (real and columns) or real == columns or not set(real) & set(columns):
            return None
        if sorted(real) != sorted(columns) or len(set(real)) < len(real):
            odd = some(sorted(set(real) ^ set(columns)) or columns)
            raise ValueError(f"its columns are not those of the real table ({odd}); make them so")
        place = {name: i for i, name in enumerate(columns)}
        return [place[name] for name in real]

    def check(self, sets: Sequence[Set], least: int = 2) -> None:
        """Make every refusal that needs no embedding, and fix the embedder if one is needed.

        The real set comes first. With ``least=1``, the others may be mere batches.
        """
        named = {str(s) if s.path else f"{s} (input {i})": s for i, s in enumerate(sets, 1)}
        waiting = {label: s for label, s in named.items() if not s.features.shape[1]}
        for label, each in named.items():
            _check_crop(label, each, self.center_crop)
            if least > 1:
                _check_whole_set(label, each, sets)
        if waiting and self.how.value_range:
            scaled = {label: s.images for label, s in named.items() if s.images and s.scaled}
            _check_one_scale(scaled, self.how.value_range, spare=waiting if least == 1 else ())
        self._check_embedder(named, waiting)

    def _check_embedder(self, named: dict[str, Set], waiting: dict[str, Set]) -> None:
        done = {label: s.features for label, s in named.items() if label not in waiting}
        makers = {label: x.space.rsplit("@", 1)[0] for label, x in done.items() if x.space}
        for label in done if self.embedder is None else ():
            stored = named[label].count is None and named[label].path
            if label not in makers and (waiting or makers or stored):
                raise ValueError(
                    f"{label} does not record its embedder; name the one that made it with "
                    "embedder= (--embedder), which is inception for a file from pytorch-fid"
                )
        check_same_embedder(**done)
        widths = {label: features.shape[1] for label, features in done.items()}
        name = next(iter(makers.values()), DEFAULT) if self.embedder is None else self.embedder
        if isinstance(self.embedder, str):
            _check_makers(makers, name)
            widths[f"the embedder {name}"] = RECIPES[name].outputs["features"]
        for label, each in named.items():
            if each.moments and label in done:
                widths[f"the statistics of {label}"] = len(each.moments.mean)
        check_same_width(**widths)
        if waiting and isinstance(name, str) and name not in RECIPES:
            raise ValueError(f"the features were made by {name}; pass that as embedder=")
        for label, each in waiting.items() if self.embedder is None else ():
            if each.moments and len(each.moments.mean) == RECIPES[name].outputs["features"]:
                raise ValueError(
                    f"{label} holds statistics beside its images, and does not record their "
                    "embedder; name it with embedder= (--embedder)"
                )
        if waiting and self.model is None:
            self.model = get_embedder(name, weights=self.weights, device=self.device)
        if self.model is not None:
            _check_makers(makers, self.model.name)
            check_same_embedder(images=self.model, **done)

    def embed(self, opened: Set) -> Set:
        """The set with its features. One that has them already comes back as it is."""
        if opened.images is None or len(opened.features):
            return opened
        if self.model is None:
            self.check([opened])
        features = self._run(opened.images, plain(opened.path or opened.role), self.spatial)
        opened = replace(opened, features=features)
        if opened.moments is None:
            return opened
        if (width := len(opened.moments.mean)) == features.shape[1]:
            stated = "That this embedder made them is your statement; only their width was checked"
            return _noted(opened, f"{STORED}. {stated}")
        return _noted(
            replace(opened, moments=None, spatial_moments=None),
            f"only its images are scored, since its stored statistics ({width:,} dimensions) are "
            'of another embedder; guided-diffusion\'s need embedder="inception"',
        )

    def embed_spoilt(self, images: Iterable[Array]) -> Array:
        """The features of real images that the findings have spoilt."""
        return self._run(images, "real, spoilt alike", False).values

    def _run(self, images: Iterable[Array], label: str, spatial: bool) -> Features:
        options: dict[str, Any] = {"batch_size": self.batch_size, "cache": self.cache}
        return embed(
            images, self.model, spatial=spatial, progress=self.progress and label, **options
        )


def _drawn(count: int, size: int, seed: int) -> Array:
    return np.sort(np.random.default_rng(seed).permutation(count)[:size])


def _noted(opened: Set, *notes: str) -> Set:
    start = str(opened)[0].upper() + str(opened)[1:]
    return replace(opened, notes=(*opened.notes, *(f"{start}: {note}." for note in notes)))


def _place(source: Any) -> Path | None:
    """Where a source lies on disk."""
    if isinstance(source, Images):
        return source.folder
    return Path(path).expanduser().resolve() if (path := path_of(source)) else None


def _tried(contents: Contents, images: Images) -> Contents:
    """With a stream read to its end, once the images most likely to be refused have been read."""
    if is_stream(images.items):
        images = images.spooled()
        return replace(contents, samples=images, annotations=images.annotations)
    doubtful = [i for i, name in enumerate(images.names or ()) if suffix(name) in UNDECODABLE]
    in_memory = isinstance(images.items, list) and hasattr(images.items[0], "ndim")
    for row in range(len(images)) if in_memory else (0, *doubtful[:1]):
        images[row]
    return contents


def _check_makers(makers: dict[str, str], name: str) -> None:
    for label, maker in makers.items():
        if maker != name:
            raise ValueError(f"{label} was made by {maker}, not {name}; embed it anew")


def _check_crop(label: str, each: Set, center_crop: bool) -> None:
    origin = each.features.origin
    uncut = origin.resolutions if center_crop and origin and "crop" not in origin.resize else ()
    if any(len(set(size.split("x"))) > 1 for size in uncut):
        raise ValueError(f"{label} was embedded without center_crop; embed it anew with it")


def _check_whole_set(label: str, each: Set, sets: Sequence[Set]) -> None:
    if each.count == 1:
        what = (
            f"{label} holds one image" if each.images else f"{each} has shape {each.features.shape}"
        )
        raise ValueError(f"{what}; pass at least 2, and hundreds if you can")
    own, real = each.labels, sets[0].labels
    if own is not None and real is not None and not np.isin(own, real).any():
        raise ValueError(
            f"the classes of {label} ({some(np.unique(own))}) are none of the real set's "
            f"({some(np.unique(real))}); label both alike"
        )
    if not (each.images and (folder := each.images.folder)):
        return
    for other in sets:  # a set that was opened later could not be left out of this one
        place = _place(other.path or other.images)
        if place and place != folder and place.is_relative_to(folder):
            inside = f"{place.relative_to(folder).as_posix()}/"
            if any(f"{name}/".startswith(inside) for name in each.images.names or ()):
                raise ValueError(f"{label} includes the images of {other}; move one of the two")


def _check_one_scale(sets: dict[str, Images], value_range: Any, spare: Container[str]) -> None:
    """Refuse a range that is meant for one set, and would wash out another's floats in 0…1."""
    low, high = value_range
    black, white = (np.rint((level - low) * (255 / (high - low))) for level in (0, 1))
    narrow = [
        label
        for label, images in sets.items()
        if all(black <= image.min() and image.max() <= white for image in images)
    ]
    arrays = [label for label in narrow if sets[label].names is None and label not in spare]
    if arrays and len(narrow) < len(sets):
        raise ValueError(
            f"{arrays[0]} holds values only from 0 to 1, so value_range {low:g} to {high:g} seems "
            "meant for another set; give each set its own, with load_images(images, value_range=) "
            "or with 'geneval-lite embed'"
        )
