"""NumPy, PyTorch and safetensors files as arrays by name, without running anything in them."""

import pickle
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from .._core.checks import Array
from .archives import seek_member, unpack
from .files import check_unpacked, reading, suffix


def read_arrays(path: Path) -> Mapping[str, Any]:
    """The arrays of a file. A lone one is called ``arr_0``, as ``np.savez`` would call it."""
    kind = suffix(path.name)
    with reading(path):
        if kind == ".npz":
            return _Npz(path)
        if kind == ".npy":
            with path.open("rb") as file:
                return {"arr_0": _mapped(file)}
        if kind == ".safetensors":
            from safetensors.torch import load_file  # NumPy has no bfloat16

            return load_file(path)
        return _torch(path)


class _Npz(Mapping[str, Array]):
    """Reads an array only when it is asked for, so a pickled one beside it does no harm."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.members = {m.filename[:-4]: m for m in _listed(path) if m.filename.endswith(".npy")}

    def __iter__(self) -> Iterator[str]:
        return iter(self.members)

    def __len__(self) -> int:
        return len(self.members)

    def __contains__(self, key: object) -> bool:
        return key in self.members

    def __getitem__(self, key: str) -> Array:
        member = self.members[key]
        with reading(self.path), self.path.open("rb") as file, zipfile.ZipFile(file) as archive:
            if len(_header(archive.open(member))["shape"]) <= 2:  # this way checks the checksum
                return np.lib.format.read_array(archive.open(member))
            if member.compress_type == zipfile.ZIP_STORED:
                seek_member(file, member)
                return _mapped(file)
            with tempfile.TemporaryFile() as unpacked:
                unpack(archive.open(member), unpacked, member.compress_size)
                return _mapped(unpacked)


def _listed(path: Path) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(sum(member.file_size for member in archive.filelist), path.stat().st_size)
        return archive.filelist


def _mapped(file: IO[bytes]) -> Array:
    header = _header(file)
    return np.memmap(file, mode="r", offset=file.tell(), **header)


def _header(file: IO[bytes]) -> dict[str, Any]:
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    shape, fortran_order, dtype = read(file)
    if dtype.hasobject:
        raise ValueError("it needs pickle, which could run any code; save plain numeric arrays")
    return {"shape": shape, "dtype": dtype, "order": "F" if fortran_order else "C"}


def load_torch(path: Path) -> Any:
    """The tensors that ``torch.save`` wrote, in either of its formats."""
    import torch

    from .early_torch import load_early

    if not zipfile.is_zipfile(path):
        return load_early(path)
    in_place = not any(member.compress_type for member in _listed(path))
    return torch.load(path, map_location="cpu", weights_only=True, mmap=in_place)


def _torch(path: Path) -> Mapping[str, Any]:
    import torch

    try:
        stored = load_torch(path)
    except pickle.UnpicklingError as error:
        raise ValueError(
            "it is damaged, or needs pickle, which could run any code; save plain tensors"
        ) from error
    if isinstance(stored, tuple):  # (samples, labels)
        stored = {f"arr_{i}": part for i, part in enumerate(stored)}
    stored = stored if isinstance(stored, Mapping) else {"arr_0": stored}
    parts = [x for part in stored.values() for x in (part if isinstance(part, list) else [part])]
    check_unpacked(sum(x.nbytes for x in parts if torch.is_tensor(x)), path.stat().st_size)
    return stored
