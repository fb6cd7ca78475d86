"""Images in memory, in files or on their way, as one lazy sequence of uint8 RGB arrays."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._core.checks import Array, as_array
from . import pixels, shapes, tables
from .annotations import KEYS, Annotations, as_labels, first_of, subfolders
from .files import File


@dataclass(frozen=True, eq=False)
class Images(Sequence[Array]):
    """Images that are read when asked for. A slice or a list of row numbers gives another Images.

    Attributes
    ----------
    names : tuple of str or None
        The files' paths, relative to their folder or archive.
    left_out : int
        The number of other files there.
    labels : array or None
        Each image's class, if the source gives one without a pass over the images.
    """

    items: Any = field(repr=False)
    names: tuple[str, ...] | None = field(default=None, repr=False)
    left_out: int = 0
    how: pixels.Reading = field(default=pixels.Reading(), repr=False)
    annotations: Annotations = field(default=Annotations(), repr=False)
    folder: Path | None = field(default=None, repr=False)
    checked: bool = field(default=False, repr=False)  # items are HWC, and known to fit their range

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice) or np.ndim(index):
            rows = np.arange(len(self))[index].tolist()
            names = self.names and tuple(self.names[i] for i in rows)
            items, annotations = _Rows(self.items, rows), self.annotations.take(rows)
            return replace(self, items=items, names=names, annotations=annotations)
        return self._pixels(self._entry(self.items[range(len(self))[index]]))

    @property
    def center_crop(self) -> bool:
        """Whether each image is cut to its central square."""
        return self.how.center_crop

    @property
    def labels(self) -> Array | None:
        """Each image's class, or None. Labels that nobody asked for must not stop a run."""
        with suppress(ValueError):
            found = self.annotations.find("labels", self.names)
            if found is not None:
                return as_labels(found, self.annotations.classes)
            return subfolders(self.names)
        return None

    def stream(self) -> Iterator[File | Array]:
        """Each entry in turn, for ``fetch``. This works too on items that come only once."""
        return (entry for entry, _ in self._annotated())

    def fetch(self, entry: File | Array) -> tuple[bytes, Callable[[], tuple[Array, str]]]:
        """Bytes that fix an entry's pixels, and a function that gives the pixels and the format.

        The bytes are those that are decoded, even if the file is being rewritten meanwhile.
        """
        if not isinstance(entry, File):
            image = self._pixels(entry)
            return f"{image.shape}\0".encode() + image.tobytes(), lambda: (image, "array")
        data, how = entry.read(), replace(self.how, layout=None)

        def decode() -> tuple[Array, str]:
            image, kind = pixels.decode(data, entry, how)
            return pixels.cropped(image, how), kind

        return f"{None if how == pixels.Reading() else how}\0".encode() + data, decode

    def warn_if_dark(self, brightest: int) -> None:
        """Question a nearly black set. An array was looked at already, when it was opened."""
        if not self.checked:
            pixels.warn_if_dark(brightest)

    def spooled(self) -> Images:
        """Read a stream once into a temporary file, which fixes its order and takes no memory."""
        if not is_stream(self.items):
            return self
        places, columns = [], defaultdict(list)
        with tempfile.TemporaryFile() as file:
            for entry, extras in self._annotated():
                image = self._pixels(entry)
                places.append((file.tell(), image.size, image.shape))
                file.write(image.tobytes())
                for kind, value in extras.items():
                    columns[kind].append(value)
            if not places:
                raise ValueError("images is empty; pass at least one image")
            data = np.memmap(file, mode="r")
        items = [data[at : at + size].reshape(shape) for at, size, shape in places]
        whole = {kind: column for kind, column in columns.items() if len(column) == len(items)}
        how = pixels.Reading(layout="NHWC", center_crop=self.center_crop)
        annotations = replace(self.annotations, columns=whole)
        return replace(self, items=items, how=how, annotations=annotations)

    def _pixels(self, entry: File | Array) -> Array:
        image = (
            pixels.decode(entry.read(), entry, self.how)[0] if isinstance(entry, File) else entry
        )
        return pixels.cropped(image, self.how)

    def _entry(self, item: Any) -> File | Array:
        """One item as finished pixels, or as a file still to be decoded."""
        item = split(item)[0]
        if isinstance(item, str | os.PathLike | File):
            return item if isinstance(item, File) else File(Path(item).expanduser())
        if isinstance(item, Image.Image):
            return pixels.from_picture(item, self.how)
        image = as_array(item, "images")
        if self.checked:
            return pixels.from_array(image, self.how)
        shapes.check_images((1, *image.shape), self.how.layout)
        if image.ndim > 3:
            raise ValueError(f"images holds an item of shape {image.shape}; pass HW, HWC or CHW")
        how = replace(self.how, layout="NHW") if image.ndim == 2 else self.how
        return pixels.from_array(pixels.channels_last(image[None], how)[0], self.how)

    def _annotated(self) -> Iterator[tuple[File | Array, dict[str, Any]]]:
        if not is_stream(self.items):
            yield from ((self._entry(self.items[i]), {}) for i in range(len(self)))
            return
        batched = getattr(self.items, "batch_sampler", None) is not None  # a DataLoader
        dataset = hasattr(self.items, "dataset") or hasattr(self.items, "__getitem__")
        for item, extras in map(split, self.items):
            single = dataset or isinstance(extras.get("labels"), int | str)
            shape = tuple(getattr(item, "shape", ()))
            if not (batched or shapes.is_batch(shape, self.how.layout, single)):
                yield self._entry(item), extras
                continue
            batch = as_array(item, "images")
            shapes.check_images(batch.shape, self.how.layout)
            batch = pixels.channels_last(batch, self.how)
            pixels.check_range(batch, self.how)
            whole = {k: x for k, x in extras.items() if _length(x) == len(batch)}
            for i, image in enumerate(batch):
                yield pixels.from_array(image, self.how), {k: x[i] for k, x in whole.items()}


@dataclass(frozen=True)
class _Rows:
    """Some rows of a Dataset or a list, none of them read yet."""

    items: Any
    rows: list[int]

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Any:
        return self.items[self.rows[index]]


def is_stream(source: Any) -> bool:
    """Whether ``source`` hands out its images in turn or in batches, and not by row number."""
    if isinstance(source, list | tuple):
        return bool(source) and getattr(split(source[0])[0], "ndim", 0) == 4
    iterable_dataset = any(kind.__name__ == "IterableDataset" for kind in type(source).__mro__)
    return iterable_dataset or not (hasattr(source, "__getitem__") and hasattr(source, "__len__"))


def split(item: Any) -> tuple[Any, dict[str, Any]]:
    """The image or batch out of ``(image, label)`` or ``{"image": …}``, and what came with it."""
    if isinstance(item, Mapping):
        found = {kind: first_of(keys, item) for kind, keys in KEYS.items()}
        image = item[key] if (key := first_of(tables.SAMPLES, item)) else item
        return image, {kind: _plain(item[key]) for kind, key in found.items() if key}
    if not (isinstance(item, list | tuple) and item and _depth(item[0]) >= 2):
        return item, {}
    if len(item) == 1:
        return item[0], {}
    least = min(_depth(item[0]), 3)  # beside a batch, a matrix is only its one-hot labels
    if type(item[1]) is type(item[0]) and _depth(item[1]) >= least:
        raise ValueError("images holds several images in one item; pass them singly, or stacked")
    return item[0], dict.fromkeys(KEYS, _plain(item[1]))  # the user says which it is, by asking


def _plain(value: Any) -> Any:
    """A label as Python's own values, which keep no tensor alive. A mask is no label."""
    if not hasattr(value, "tolist"):
        return None if isinstance(value, Image.Image) else value
    return value.tolist() if _depth(value) < 3 else None


def _length(value: Any) -> int | None:
    return len(value) if isinstance(value, list | tuple) else None


def _depth(item: Any) -> int:
    return 2 if isinstance(item, str | os.PathLike | Image.Image) else getattr(item, "ndim", 0)
