"""Each sample's label and prompt, from wherever its source keeps them."""

import io
import json
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .._core.checks import Array, as_array
from .._core.text import plain
from . import files, tables
from .files import File

KEYS = {"labels": tables.LABELS, "prompts": tables.PROMPTS}
BESIDE = {"labels": ".cls", "prompts": ".txt"}
LISTS = {
    "labels": ("dataset.json", "metadata.jsonl", "metadata.csv"),
    "prompts": ("metadata.jsonl", "metadata.csv"),
}


@dataclass(frozen=True)
class Annotations:
    """What came with the samples. No file is read until its labels or prompts are asked for."""

    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # "labels", "prompts"
    others: Mapping[str, File] = field(default_factory=dict)  # the files that are no images
    classes: Sequence[str] | None = None  # the names of the labels 0, 1, 2…

    def take(self, rows: Sequence[int]) -> Annotations:
        """Those of some rows."""
        return replace(self, columns={k: [x[i] for i in rows] for k, x in self.columns.items()})

    def find(self, kind: str, names: Sequence[str] | None) -> Sequence[Any] | None:
        """The "labels" or "prompts" of the samples called ``names``; None if there are none."""
        if kind in self.columns or not names:
            return self.columns.get(kind)
        listed: dict[str, Any] = {}
        for name, file in self.others.items():
            folder, base = posixpath.split(name)
            if base in LISTS[kind]:
                listed |= _by_name(_records(file), kind, folder, file)
        if listed:
            return _looked_up(listed, names, kind)
        beside = [self.others.get(posixpath.splitext(name)[0] + BESIDE[kind]) for name in names]
        if any(beside):
            texts = {_normal(n): f.text().strip() for n, f in zip(names, beside, strict=True) if f}
            return _looked_up(texts, names, kind)
        return None


def subfolders(names: Sequence[str] | None) -> Array | None:
    """Each file's class: its folder, on the one level at which the files' folders differ."""
    folders = [
        tuple(part for part in name.split("/")[:-1] if files.suffix(part) not in files.SHARDS)
        for name in names or ()
    ]
    if not names or not all(folders) or re.search(r"\d{5}/img\d{8}\.png$", names[0]):
        return None  # the last are StyleGAN's folders of a thousand images each
    distinct = set(folders)
    levels = [i for i, level in enumerate(zip(*distinct, strict=False)) if len(set(level)) > 1]
    if len(levels) > 1 or len(set(map(len, distinct))) > 1:
        raise ValueError(
            f"the class could be any level of the subfolders "
            f"({files.some('/'.join(each) for each in sorted(distinct))}); pass the labels, or "
            "one folder that holds a subfolder for each class"
        )
    return np.array([_normal(each[levels[0] if levels else -1]) for each in folders])


def from_file(
    path: str | os.PathLike[str], kind: str, names: Sequence[str] | None, count: int
) -> tuple[Sequence[Any], bool]:
    """The labels or prompts in a file, and whether they were matched to the samples by name."""
    file = File(files.existing(path))
    if files.suffix(file.path.name) not in (".json", ".jsonl", *files.TABLES):
        if "\0" in (text := file.text()):
            raise ValueError(f"cannot read {file}: it is not UTF-8; save it as that")
        lines = [line.strip() for line in re.split(r"\r*\n|\r", text.removesuffix("\n"))]
        return (lines if len(lines) == count else list(filter(None, lines))), False
    records = _records(file)
    if not (key := first_of(KEYS[kind], {key for row in records for key in row})):
        raise ValueError(f"{file} has no field called any of {files.some(KEYS[kind])}")
    if names and first_of(tables.NAMES, records[0]):
        return _looked_up(_by_name(records, kind, "", file), names, kind), True
    return [record.get(key) for record in records], False


def as_labels(values: Any, classes: Sequence[str] | None = None) -> Array:
    """Whole numbers or class names, one for each sample. ``classes`` names the numbers."""
    if len(values) and all(isinstance(value, str) for value in values):
        if "" in values:
            raise ValueError(f"the label of row {list(values).index('')} is empty; fill it in")
        if not all(re.fullmatch(r"-?\d+", value) for value in values):
            return np.array([_normal(value) for value in values])
        values = [int(value) for value in values]
    labels = as_array(values, "labels")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    elif labels.ndim == 2 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.ndim != 1 or not (np.isfinite(labels).all() and (labels % 1 == 0).all()):
        raise ValueError("labels must be a whole number, a name or a one-hot row for each sample")
    if classes is None:
        return labels.astype(np.int64)
    if len(unknown := np.setdiff1d(labels, range(len(classes)))):
        raise ValueError(f"labels hold {unknown[0]}, but there are {len(classes)} named classes")
    return np.array([_normal(name) for name in classes])[labels.astype(np.int64)]


def first_of(keys: Iterable[str], among: Any) -> str | None:
    """The first of ``keys`` that is there."""
    return next((key for key in keys if key in among), None)


def by_number(name: str) -> list[Any]:
    """A sort key under which 2.png comes before 10.png."""
    return [
        [int(piece) if i % 2 else piece for i, piece in enumerate(re.split(r"(\d+)", part))]
        for part in name.split("/")
    ]


def _records(file: File) -> list[dict[str, Any]]:
    """The rows of a table, of JSON lines or of StyleGAN's dataset.json, with keys in lower case."""
    text, kind = file.text(), files.suffix(file.member or file.path.name)
    with files.reading(file):
        if kind in files.TABLES:
            header, *rest = [row for _, row in tables.rows(io.StringIO(text, newline=""))] or [[]]
            if any(len(cells) != len(header) for cells in rest):
                raise ValueError("its rows differ in length; quote any text that holds a comma")
            records = [dict(zip(header, cells, strict=True)) for cells in rest]
        elif kind == ".jsonl":
            records = []
            for number, line in enumerate(io.StringIO(text, None), 1):
                with files.reading(f"line {number} of {file}"):
                    records += [dict(json.loads(line))] if line.strip() else []
        else:
            pairs = json.loads(text).get("labels") or ()
            records = [{"file_name": name, "label": label} for name, label in pairs]
        return [{key.strip().lower(): value for key, value in row.items()} for row in records]


def _by_name(records: list[dict[str, Any]], kind: str, folder: str, file: File) -> dict[str, Any]:
    listed: dict[str, Any] = {}
    for record in records:
        where, key = first_of(tables.NAMES, record), first_of(KEYS[kind], record)
        if where and key and record[key] is not None:
            name = _normal(posixpath.normpath(f"./{folder}/{record[where]}".replace("\\", "/")))
            if listed.setdefault(name, record[key]) != record[key]:
                raise ValueError(f"{file} gives two {kind} for {plain(name)}; keep one")
    return listed


def _looked_up(listed: dict[str, Any], names: Sequence[str], kind: str) -> list[Any]:
    if missing := [name for name in names if _normal(name) not in listed]:
        raise ValueError(f"{kind} are missing for {len(missing):,} images: {files.some(missing)}")
    return [listed[_normal(name)] for name in names]


def _normal(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # macOS writes accents as separate characters
